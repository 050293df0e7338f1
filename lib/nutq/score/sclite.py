"""The word alignment of NIST's sclite, which does not always make the fewest edits.

Its costs give ties between paths with different numbers of errors, and rapidfuzz breaks those
ties another way.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from nutq.score.alignment import Edit

_GAP_COST, _SUBSTITUTION_COST = 3, 4
_DIAGONAL, _INSERT, _DELETE = range(3)  # in sclite's order of preference


def sclite_cost(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    weights = (_GAP_COST, _GAP_COST, _SUBSTITUTION_COST)
    return Levenshtein.distance(reference, hypothesis, weights=weights)


def sclite_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> list[Edit]:
    numbers = {word: number for number, word in enumerate(hypothesis)}
    words = np.array([numbers[word] for word in hypothesis])
    gaps = np.arange(len(hypothesis) + 1) * _GAP_COST
    steps = np.full((len(reference) + 1, len(hypothesis) + 1), _DELETE, np.uint8)
    steps[0] = _INSERT
    costs = gaps
    for row, word in zip(steps[1:], reference, strict=True):
        diagonal = costs[:-1] + _SUBSTITUTION_COST * (words != numbers.get(word, -1))
        costs = costs + _GAP_COST
        costs[1:] = np.minimum(costs[1:], diagonal)
        costs = np.minimum.accumulate(costs - gaps) + gaps  # runs of insertions
        row[1:][costs[1:] == costs[:-1] + _GAP_COST] = _INSERT
        row[1:][costs[1:] == diagonal] = _DIAGONAL
    edits = []
    left, right = len(reference), len(hypothesis)
    while left or right:
        step = int(steps[left, right])
        left, right = left - (step != _INSERT), right - (step != _DELETE)
        if step != _DIAGONAL or reference[left] != hypothesis[right]:
            edits.append((("replace", "insert", "delete")[step], left, right))
    return edits[::-1]
