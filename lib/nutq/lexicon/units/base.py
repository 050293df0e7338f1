"""What every kind of units can do."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import ClassVar

from nutq.lexicon.english import respell
from nutq.text import is_arabic, normalize

BLANK, BOUNDARY = "<blank>", "<space>"

Spellings = list[tuple[tuple[int, ...], float]]


class Units(ABC):
    """The outputs of a CTC model. The boundary stands between words, not at an utterance's ends."""

    kind: ClassVar[str]  # as in the settings
    name: ClassVar[str]  # for messages
    writes_marks = True  # whether spellings tell a word's vowellings apart
    reads_text: ClassVar[bool] = True  # whether `read` gives words without a lexicon

    blank = 0
    boundary = 1

    def __init__(self, symbols: Sequence[str], english: bool = False) -> None:
        self.symbols = (BLANK, BOUNDARY, *symbols)
        self.english = english
        self._ids = {symbol: unit for unit, symbol in enumerate(self.symbols)}

    def spell(self, form: str) -> Spellings:
        """A word's unit sequences with their probabilities, likeliest first; none if these units
        cannot spell it."""
        form = normalize(form)
        if is_arabic(form):
            return self._spell_arabic(form)
        respellings = respell(form) if self.english else []
        spellings: dict[tuple[int, ...], float] = defaultdict(float)
        for respelling in respellings:
            for ids, probability in self._spell_arabic(respelling):
                spellings[ids] += probability / len(respellings)
        return sorted(spellings.items(), key=lambda spelling: -spelling[1])

    def read(self, ids: Sequence[int]) -> str:
        """The normalized text of a collapsed CTC output."""
        units = (int(unit) for unit in ids if unit != self.blank)
        runs = groupby(units, key=self.boundary.__eq__)
        words = (self._read_word(list(run)) for between_words, run in runs if not between_words)
        return " ".join(filter(None, words))

    def save(self, path: str | Path) -> None:
        saved = {"kind": self.kind, "symbols": self.symbols, **self._arguments()}
        text = json.dumps(saved, ensure_ascii=False, indent=1)
        Path(path).write_text(text + "\n", encoding="utf-8")

    def _arguments(self) -> dict[str, object]:
        """What the constructor needs to make these units again."""
        return {"english": self.english}

    @abstractmethod
    def _spell_arabic(self, form: str) -> Spellings: ...

    @abstractmethod
    def _read_word(self, ids: list[int]) -> str: ...


class CharacterUnits(Units):
    """Units that spell a word letter by letter, so that each mark can be chosen by itself."""

    letter_ids: dict[str, int]
    mark_spellings: tuple[tuple[tuple[int, ...], ...], ...]  # by class: each way to write it
