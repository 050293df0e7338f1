"""Letters to mark probabilities, from text alone."""
