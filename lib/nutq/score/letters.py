"""Normalized lines as arrays with an item per letter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nutq.score.alignment import Ints, Mask
from nutq.text import LETTERS, MARK_CLASS, MARKS
from nutq.text.script import MARK_SIGNS

# In the order of MARK_SIGNS, whose code points are consecutive.
SIGN_NAMES = ("fathatan", "dammatan", "kasratan", "fatha", "damma", "kasra", "shadda", "sukun")
NO_SIGN = len(MARK_SIGNS)
_SIGNS = (*MARK_SIGNS, "")

# A letter's class by the two characters after it; the first may already be the next letter.
_CLASS_OF_SIGNS = np.array(
    [[MARK_CLASS.get(first + second, 0) if first else 0 for second in _SIGNS] for first in _SIGNS],
    np.uint8,
)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def sign_indices(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Each character's place in MARK_SIGNS, or NO_SIGN."""
    return np.minimum(codes - ord(MARK_SIGNS[0]), NO_SIGN).astype(np.uint8)  # lower codes wrap


@dataclass(frozen=True)
class Letters:
    """Every character that is neither a space nor a mark."""

    code: NDArray[np.uint32]
    mark: NDArray[np.uint8]  # its class in MARKS
    last: Mask  # whether it ends its word
    per_line: Ints
    marks_per_line: Ints  # shadda with a vowel is two

    @classmethod
    def of(cls, lines: Sequence[str]) -> Letters:
        codes = code_points(" ".join(lines) + "   ")
        signs = sign_indices(codes)
        unmarked = np.flatnonzero(signs == NO_SIGN)
        is_letter = codes[unmarked] != ord(" ")
        places = unmarked[is_letter]
        lengths = np.array([len(line) + 1 for line in lines], np.int64)
        return cls(
            codes[places],
            _CLASS_OF_SIGNS[signs[1:][places], signs[2:][places]],
            ~is_letter[1:][is_letter[:-1]],
            _count_by_run(places, lengths),
            lengths - _count_by_run(unmarked, lengths),
        )

    @cached_property
    def is_arabic(self) -> Mask:
        return np.isin(self.code, code_points(LETTERS))

    @cached_property
    def word(self) -> Ints:
        """Each letter's word, counted through all lines."""
        return self.last.cumsum() - self.last

    def count(self, chosen: Mask) -> Ints:
        """How many of the chosen letters each line has."""
        return _count_by_run(np.flatnonzero(chosen), self.per_line)


def mark_confusions(reference: Letters, same: Mask, written: NDArray[np.uint8]) -> Ints:
    """Counts over the reference letters that the hypothesis has too, given the class it wrote
    on each: (stem or last letter, reference class, hypothesis class)."""
    shape = (2, len(MARKS), len(MARKS))
    cells = np.ravel_multi_index((reference.last, reference.mark, written), shape)
    return np.bincount(cells[same], minlength=np.prod(shape)).reshape(shape)


def _count_by_run(places: Ints, lengths: Ints) -> Ints:
    """How many of the sorted places fall in each of consecutive runs."""
    return np.diff(np.searchsorted(places, lengths.cumsum()), prepend=0)
