"""The word alignments of other scorers, which do not always make the fewest edits.

Their costs give ties between paths with different numbers of errors, and rapidfuzz breaks those
ties another way.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from nutq.score.alignment import Edit

_DIAGONAL, _INSERT, _DELETE = range(3)


@dataclass(frozen=True)
class WeightedEditor:
    """Traces back from the end. At a tie it pairs two words if it can, or else makes a gap."""

    gap: int
    substitution: int
    prefers_deletion: bool

    def cost(self, reference: Sequence[str], hypothesis: Sequence[str]) -> int:
        weights = (self.gap, self.gap, self.substitution)
        return Levenshtein.distance(reference, hypothesis, weights=weights)

    def __call__(self, reference: Sequence[str], hypothesis: Sequence[str]) -> list[Edit]:
        numbers = {word: number for number, word in enumerate(hypothesis)}
        words = np.array([numbers[word] for word in hypothesis])
        gaps = np.arange(len(hypothesis) + 1) * self.gap
        steps = np.full((len(reference) + 1, len(hypothesis) + 1), _DELETE, np.uint8)
        steps[0] = _INSERT
        costs = gaps
        for row, word in zip(steps[1:], reference, strict=True):
            diagonal = costs[:-1] + self.substitution * (words != numbers.get(word, -1))
            deleting = costs + self.gap
            costs = deleting.copy()
            costs[1:] = np.minimum(deleting[1:], diagonal)
            costs = np.minimum.accumulate(costs - gaps) + gaps  # runs of insertions
            if self.prefers_deletion:
                row[costs < deleting] = _INSERT
            else:
                row[1:][costs[1:] == costs[:-1] + self.gap] = _INSERT
            row[1:][costs[1:] == diagonal] = _DIAGONAL
        edits = []
        left, right = len(reference), len(hypothesis)
        while left or right:
            step = int(steps[left, right])
            left, right = left - (step != _INSERT), right - (step != _DELETE)
            if step != _DIAGONAL or reference[left] != hypothesis[right]:
                edits.append((("replace", "insert", "delete")[step], left, right))
        return edits[::-1]


SCLITE = WeightedEditor(gap=3, substitution=4, prefers_deletion=False)
MGB3 = WeightedEditor(gap=1, substitution=2, prefers_deletion=True)
