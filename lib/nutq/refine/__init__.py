"""Improvements that need a trained acoustic model."""
