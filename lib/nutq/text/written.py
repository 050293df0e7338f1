"""The spoken words of a text, each as it was written."""

from __future__ import annotations

from itertools import pairwise

from nutq.text.parsing import parse


def written_words(text: str) -> list[str]:
    """One for each word of `normalize(text)`, with its marks and the punctuation beside it. A
    ligature of several words is spelt out."""
    written: list[str] = []
    opening = ""
    for token in text.split():
        words = parse(token)
        edges = [0, *(word.offsets[0] for word in words[1:]), len(token)]
        if not words and written:
            written[-1] += f" {token}"
        elif not words:
            opening += f"{token} "
        elif all(before.offsets[-1] < after.offsets[0] for before, after in pairwise(words)):
            written += [token[start:end] for start, end in pairwise(edges)]
        else:
            written += [word.form for word in words]
    return [opening + word for word in written[:1]] + written[1:]
