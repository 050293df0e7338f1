"""A recognizer's errors, measured on held-out speech and imitated on plain text."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from nutq.text import MARKS, normalize, split_marks


class ErrorModel:
    """What each letter came out as (perhaps nothing, or several), and what became of its mark."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """From normalized (transcript, recognized) pairs."""
        letters: dict[str, Counter[str]] = defaultdict(Counter)
        marks: dict[tuple[int, bool], Counter[int]] = defaultdict(Counter)
        for said, heard in pairs:
            said_letters, said_marks = split_marks(said)
            heard_letters, heard_marks = split_marks(heard)
            outcomes = [""] * len(said_letters)
            edits = Levenshtein.opcodes(said_letters, heard_letters).as_list()
            for tag, start, end, first, last in edits:
                if tag == "insert":
                    outcomes[max(0, start - 1)] += heard_letters[first:last]
                for index, other in zip(range(start, end), range(first, last), strict=False):
                    outcomes[index] += heard_letters[other]
                    marks[said_marks[index], _ends_a_word(said_letters, index)][
                        heard_marks[other]
                    ] += 1
            for letter, outcome in zip(said_letters, outcomes, strict=True):
                letters[letter][outcome] += 1
        self._letters = {key: (list(n), list(accumulate(n.values()))) for key, n in letters.items()}
        self._marks = {key: (list(n), list(accumulate(n.values()))) for key, n in marks.items()}

    def garbled(self, sentence: str) -> str:
        letters, classes = split_marks(sentence)
        heard = []
        for index, (letter, mark) in enumerate(zip(letters, classes, strict=True)):
            outcomes, weights = self._letters.get(letter, ([letter], [1]))
            outcome = random.choices(outcomes, cum_weights=weights)[0]
            marks, weights = self._marks.get((mark, _ends_a_word(letters, index)), ([mark], [1]))
            sign = MARKS[random.choices(marks, cum_weights=weights)[0]]
            heard.append(outcome and outcome[0] + sign + outcome[1:])
        return normalize("".join(heard))


def _ends_a_word(letters: str, index: int) -> bool:
    return letters[index + 1 : index + 2] in ("", " ")
