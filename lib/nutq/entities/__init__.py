"""Named entities: a tagger of text, and models of speech that write tags themselves."""
