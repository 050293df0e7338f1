"""Text, lexicon and language model, compiled into the graphs that the search reads."""
