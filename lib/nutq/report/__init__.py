"""Scores as people read them: in a terminal, as Markdown, and as one HTML page."""
