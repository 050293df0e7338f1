"""Raw text made into the sentences that a speaker would say."""
