"""The one training loop, and the files that it writes."""
