"""LIMSI's units: 37 phones and 3 fillers."""

from __future__ import annotations

import re

from nutq.lexicon.phones import PHONES, pronounce
from nutq.lexicon.units.base import Spellings, Units
from nutq.text import normalize, strip_marks

# The words that stand for each filler. Normalization takes the brackets off a tag like [noise].
_FILLERS = re.compile(
    "(?P<noise>noise|sil|silence)|(?P<hesitation>hesitation|[اآأإ]{2,}ه*|[اأإ]?م{3,})|(?P<breath>breath)",
    re.IGNORECASE,
)


class PhoneUnits(Units):
    """Different words can sound alike, so `read` gives phones, a string of them for each word."""

    kind = "phones"
    name = "phones"
    reads_text = False

    def __init__(self, pause_probability: float, english: bool = False) -> None:
        super().__init__([*PHONES, *(f"<{filler}>" for filler in _FILLERS.groupindex)], english)
        self.pause_probability = pause_probability

    def spell(self, form: str) -> Spellings:
        if filler := _FILLERS.fullmatch(strip_marks(normalize(form))):
            return [((self._ids[f"<{filler.lastgroup}>"],), 1.0)]
        return super().spell(form)

    def _arguments(self) -> dict[str, object]:
        return {**super()._arguments(), "pause_probability": self.pause_probability}

    def _spell_arabic(self, form: str) -> Spellings:
        return [
            (tuple(map(self._ids.__getitem__, phones)), probability)
            for phones, probability in pronounce(form, self.pause_probability)
        ]

    def _read_word(self, ids: list[int]) -> str:
        return "".join(self.symbols[unit] for unit in ids)
