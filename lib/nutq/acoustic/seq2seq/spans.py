"""Stretches of a recording, with what a CTC model heard in them and where they can be cut."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import Posteriors
from nutq.lexicon.units import Units

_MARGIN = FRAME_RATE  # a drawn-out sound can last this long past its label


@dataclass(frozen=True)
class Span:
    posteriors: Posteriors  # of the whole recording
    units: Units
    start: int  # in frames
    end: int

    def __len__(self) -> int:
        return self.end - self.start

    @cached_property
    def text(self) -> str:
        return Posteriors(self._log_probs).greedy_text(self.units)

    @property
    def is_silent(self) -> bool:
        return not len(self._spoken)

    @property
    def words(self) -> int:
        return 1 + int(self._between_words.sum())

    def trimmed(self) -> Span:
        """Without long silences at its ends."""
        first, last = (self.start + self._spoken[[0, -1]]).tolist()
        start, end = max(self.start, first - _MARGIN), min(self.end, last + 1 + _MARGIN)
        return replace(self, start=start, end=end)

    def halves(self) -> tuple[Span, Span]:
        """Cut in a pause that is long and near the middle; between words, if there are several."""
        before, after = self._spoken[:-1], self._spoken[1:]
        middles = (before + after + 1) // 2
        merit = (after - before) * np.minimum(middles, len(self) - middles)
        cut = self.start + int(middles[np.lexsort((merit, self._between_words))[-1]])
        return replace(self, end=cut), replace(self, start=cut)

    @property
    def _log_probs(self) -> np.ndarray:
        return self.posteriors.log_probs[self.start : self.end]

    @cached_property
    def _best(self) -> np.ndarray:
        best: np.ndarray = self._log_probs.argmax(1)
        return best

    @cached_property
    def _spoken(self) -> np.ndarray:
        return np.flatnonzero(~np.isin(self._best, (self.units.blank, self.units.boundary)))

    @property
    def _between_words(self) -> np.ndarray:
        """For each gap between spoken frames."""
        return np.diff(np.cumsum(self._best == self.units.boundary)[self._spoken]) > 0
