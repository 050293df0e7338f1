"""What a bare letter means: "no vowel" in fully vowelled text, "unknown" anywhere else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from nutq.text.script import (
    DAMMA,
    DAMMATAN,
    KASRA,
    KASRATAN,
    MARK_CLASS,
    MARKS,
    SHADDA,
    is_arabic,
    split_marks,
)

Vowelling = Literal["full", "partial", "none"]

# Sets of classes are bit sets: class c is allowed where `allowed >> c & 1`.
ANY_MARK = (1 << len(MARKS)) - 1
ANY_SHADDA = sum(1 << index for index, mark in enumerate(MARKS) if SHADDA in mark)

_LENGTHENS = {"و": DAMMA, "ي": KASRA}
_SILENT_WAW = re.compile(f"(?<=[{DAMMATAN}{KASRATAN}])و$")  # of عمرو
_FULL_SHARE_OF_WORDS = 0.88
_PARTIAL_SHARE_OF_LETTERS = 0.05


def allowed_marks(letters: str, classes: Sequence[int], vowelling: Vowelling) -> tuple[int, ...]:
    """The classes that each letter may have, given the marks written and how fully its source
    is vowelled. Even a full source forgets marks, and those letters stay open."""
    trusted = vowelling == "full" and any(classes)
    allowed = []
    for index, mark in enumerate(classes):
        if mark == MARK_CLASS[SHADDA]:
            allowed.append(ANY_SHADDA)
        elif mark or (trusted and _rightly_bare(letters, classes, index)):
            allowed.append(1 << mark)
        else:
            allowed.append(ANY_MARK)
    return tuple(allowed)


@lru_cache(maxsize=1 << 18)
def is_fully_marked(word: str) -> bool:
    """Whether a normalized word has every mark that full vowelling writes."""
    allowed = allowed_marks(*split_marks(_SILENT_WAW.sub("", word)), "full")
    return is_arabic(word) and all(classes.bit_count() == 1 for classes in allowed)


def infer_vowelling(lines: Iterable[str]) -> Vowelling:
    """Judge normalized lines by their complete words, since textbook vowelling is nearly as
    dense as full vowelling."""
    words = complete = letters = marks = 0
    for word, count in Counter(word for line in lines for word in line.split()).items():
        if is_arabic(word):
            classes = split_marks(word)[1]
            words += count
            complete += count * is_fully_marked(word)
            letters += count * len(classes)
            marks += count * (len(classes) - classes.count(0))
    if marks <= _PARTIAL_SHARE_OF_LETTERS * letters:
        return "none"
    return "full" if complete >= _FULL_SHARE_OF_WORDS * words else "partial"


def _rightly_bare(letters: str, classes: Sequence[int], index: int) -> bool:
    letter = letters[index]
    if letter in "اآى":
        return True
    if letter in _LENGTHENS:
        return index > 0 and MARKS[classes[index - 1]].endswith(_LENGTHENS[letter])
    doubled_next = index + 1 < len(letters) and SHADDA in MARKS[classes[index + 1]]
    return letter == "ل" and index > 0 and doubled_next  # the article before a sun letter
