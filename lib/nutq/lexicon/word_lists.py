"""The vocabulary, and users' lists of words to add to it."""

from __future__ import annotations

from pathlib import Path

from nutq.errors import UserError
from nutq.tables import is_table, read_lines, read_table
from nutq.text import normalize


def read_words(path: str | Path) -> list[str]:
    """The normalized words of a text file, or of a table's column `word`."""
    if is_table(path):
        lines = [row["word"] for row in read_table(path, required=("word",))]
    else:
        lines = list(read_lines(path))
    if not (words := normalize(" ".join(lines)).split()):
        raise UserError(f"{path}: has no words")
    return words
