"""The letters and mark classes of the Arabic script, and words in their normalized spelling."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

FOREIGN_LETTERS = "پچژڤگ"
LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي" + FOREIGN_LETTERS

FATHATAN, DAMMATAN, KASRATAN, FATHA, DAMMA, KASRA, SHADDA, SUKUN = map(chr, range(0x64B, 0x653))
DAGGER = "\u0670"
VOWELS = FATHATAN + DAMMATAN + KASRATAN + FATHA + DAMMA + KASRA
MARK_SIGNS = VOWELS + SHADDA + SUKUN

MARKS = ("", *VOWELS, SUKUN, SHADDA, *(SHADDA + vowel for vowel in VOWELS))
MARK_CLASS = {spelling: index for index, spelling in enumerate(MARKS)}

_ARABIC_WORD = re.compile(f"[{LETTERS}][{LETTERS}{MARK_SIGNS}{DAGGER}]*")
_MARKED_LETTER = re.compile(f"(.)([{MARK_SIGNS}]*){DAGGER}?")


def is_arabic(word: str) -> bool:
    """Whether a normalized word can take marks; numbers and Latin words cannot."""
    return _ARABIC_WORD.fullmatch(word) is not None


def strip_daggers(text: str) -> str:
    return text.replace(DAGGER, "")


def strip_marks(text: str) -> str:
    for sign in MARK_SIGNS + DAGGER:  # several times faster than str.translate
        text = text.replace(sign, "")
    return text


@lru_cache(maxsize=1 << 18)
def split_marks(word: str) -> tuple[str, tuple[int, ...]]:
    """A normalized word's letters, and the mark class of each."""
    marked = _MARKED_LETTER.findall(word)
    return "".join([letter for letter, _ in marked]), tuple([MARK_CLASS[m] for _, m in marked])


def join_marks(letters: str, classes: Sequence[int]) -> str:
    return "".join([letter + MARKS[mark] for letter, mark in zip(letters, classes, strict=True)])
