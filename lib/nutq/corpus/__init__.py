"""Speech corpora: audio, Lhotse manifests, and their checks."""
