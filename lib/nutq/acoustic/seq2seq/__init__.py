"""Whisper as an encoder-decoder, which writes text without a lexicon or a language model."""
