"""Restoring marks with the help of audio."""
