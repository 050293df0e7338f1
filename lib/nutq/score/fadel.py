"""How the published protocol of Fadel et al. (2019) reads a line."""

from __future__ import annotations

import re
from collections.abc import Iterable

from nutq.errors import UserError
from nutq.score.alignment import Texts
from nutq.text import MARK_CLASS
from nutq.text.script import MARK_SIGNS

_LETTERS = "\u0621-\u063a\u0641-\u064a"
_WORD = re.compile(f"[{_LETTERS}][{_LETTERS}{MARK_SIGNS}]*")
_SEVERAL_MARKS = re.compile(f"[{MARK_SIGNS}]{{2,}}")


class LetterCountError(UserError):
    """A hypothesis that the protocol cannot pair with its reference letter by letter."""

    def __init__(self, utterance: int) -> None:
        super().__init__(
            "its words or letters differ in number from the reference's, which stops Fadel's "
            "protocol; the default protocol aligns them"
        )
        self.utterance = utterance


def clean(line: str) -> str:
    """The words of a line, with one valid class on each letter."""
    return _SEVERAL_MARKS.sub(_one_class, " ".join(_WORD.findall(line)))


def ignore_letters(bare: Texts, changed: Iterable[int]) -> Texts:
    """Give changed hypotheses the reference's letters, for the protocol only counts them."""
    hypotheses = bare.hypotheses.copy()
    for index in changed:
        if _word_lengths(hypotheses[index]) != _word_lengths(bare.references[index]):
            raise LetterCountError(index)
        hypotheses[index] = bare.references[index]
    return Texts(bare.references, hypotheses)


def _one_class(marks: re.Match[str]) -> str:
    first, second = marks[0][0], marks[0][1]
    return next(mark for mark in (first + second, second + first, first) if mark in MARK_CLASS)


def _word_lengths(line: str) -> list[int]:
    return [len(word) for word in line.split()]
