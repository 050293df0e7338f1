"""A recognizer's errors, measured on held-out speech and imitated on plain text."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from rapidfuzz.distance import Levenshtein

from nutq.text import MARKS, normalize, split_marks

Outcome = TypeVar("Outcome")

_POOLED = 10  # each case also counts as seen this often with the errors of all cases
_HIGHEST_RATE = 0.7
_BURSTINESS = 0.7  # the shape of the gamma distribution of words' difficulty
_SPREAD = 0.5  # of the logarithms of the three rates, about that of the sentence
_INSIDE, _WORD_END, _SENTENCE_END = range(3)


class ErrorModel:
    """What each letter came out as (perhaps nothing, or several), and what became of its mark.

    Held-out speech has the speakers and style of training, and other speech is heard far worse. So
    each sentence gets its own rates of errors in letters, stem marks and endings, from the measured
    ones to about `severity` times those."""

    def __init__(self, pairs: Iterable[tuple[str, str]], severity: float = 1.0) -> None:
        """From normalized (transcript, recognized) pairs."""
        self._letters: _Confusions[str] = _Confusions()
        self._marks: _Confusions[int] = _Confusions()
        self._severity = severity
        for said, heard in pairs:
            self._count(*split_marks(said), *split_marks(heard))

    def garbled(self, sentence: str) -> str:
        of_letters, of_stems, of_endings = self._factors()
        letters, classes = split_marks(sentence)
        heard, difficulty = [], 1.0
        for index, (letter, mark) in enumerate(zip(letters, classes, strict=True)):
            if index == 0 or letter == " ":
                difficulty = random.gammavariate(_BURSTINESS, 1 / _BURSTINESS)
            outcome = self._letters.draw(letter, letter, of_letters * difficulty)
            place = _place(letters, index)
            factor = of_stems * difficulty if place == _INSIDE else of_endings
            sign = MARKS[self._marks.draw((mark, place), mark, factor)]
            heard.append(outcome and outcome[0] + sign + outcome[1:])
        return normalize("".join(heard))

    def _factors(self) -> list[float]:
        if self._severity == 1:
            return [1.0] * 3
        shared = self._severity ** random.random()
        return [shared * random.lognormvariate(0, _SPREAD) for _ in range(3)]

    def _count(
        self, letters: str, marks: tuple[int, ...], heard: str, heard_marks: tuple[int, ...]
    ) -> None:
        outcomes = [""] * len(letters)
        for tag, start, end, first, last in Levenshtein.opcodes(letters, heard).as_list():
            if tag == "insert":
                outcomes[max(0, start - 1)] += heard[first:last]
            for index, other in zip(range(start, end), range(first, last), strict=False):
                outcomes[index] += heard[other]
                case = marks[index], _place(letters, index)
                self._marks.add(case, marks[index], heard_marks[other])
        for letter, outcome in zip(letters, outcomes, strict=True):
            self._letters.add(letter, letter, outcome)


class _Confusions(Generic[Outcome]):
    """Errors by case. They are smoothed, or a model would learn that a rare case is never wrong."""

    def __init__(self) -> None:
        self._seen: Counter[Hashable] = Counter()
        self._errors: dict[Hashable, list[Outcome]] = defaultdict(list)
        self._all_seen = 0
        self._all_errors: list[Outcome] = []

    def add(self, case: Hashable, right: Outcome, outcome: Outcome) -> None:
        self._seen[case] += 1
        self._all_seen += 1
        if outcome != right:
            self._errors[case].append(outcome)
            self._all_errors.append(outcome)

    def draw(self, case: Hashable, right: Outcome, factor: float) -> Outcome:
        """An outcome, with errors `factor` times as likely as they were."""
        own = self._errors[case]
        errors = len(own) + _POOLED * len(self._all_errors) / max(1, self._all_seen)
        rate = errors / (self._seen[case] + _POOLED)
        if random.random() >= min(factor * rate, max(rate, _HIGHEST_RATE)):
            return right
        return random.choice(own if random.random() * errors < len(own) else self._all_errors)


def _place(letters: str, index: int) -> int:
    return {"": _SENTENCE_END, " ": _WORD_END}.get(letters[index + 1 : index + 2], _INSIDE)
