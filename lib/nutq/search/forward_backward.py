"""The CPU engine's sum over all the paths of a small graph, without pruning."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from nutq.search.hlg import FINAL

_NEGLIGIBLE = -25.0  # the log of a share that no float32 would hold


class Occupancies(NamedTuple):
    total: float  # the log of the paths' summed probabilities; -inf if none fits the frames
    units: np.ndarray  # (frames, units): the probability of each unit, which is total's gradient
    arcs: np.ndarray  # the expected uses of each arc


def forward_backward(hlg: np.ndarray, scores: np.ndarray) -> Occupancies:
    """Of the arcs that `expand` gives, and (frames, units) log scores."""
    order = np.argsort(hlg["target"], kind="stable")
    arcs = hlg[order]
    offsets = np.searchsorted(arcs["target"], np.arange(arcs["target"][-1] + 2))
    # One more frame, which only the final arcs can take.
    closed = np.full((len(scores) + 1, scores.shape[1] + 1), -np.inf)
    closed[:-1, :-1], closed[-1, FINAL] = scores, 0
    emitted = arcs["unit"][offsets[:-1]]  # all the arcs into a state have the same unit
    columns = arcs["source"].copy(), arcs["weight"].copy(), offsets, emitted, closed
    total, units, uses = _backward(_forward(*columns), *columns)
    return Occupancies(total, units[:-1, :-1], uses[np.argsort(order)])


@njit(cache=True, nogil=True)
def _forward(
    sources: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    emitted: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    alpha = np.full((len(scores) + 1, len(emitted)), -np.inf)
    alpha[0, 0] = 0.0
    for frame in range(len(scores)):
        before = alpha[frame]
        for state in range(len(emitted)):
            best, others = -np.inf, 0.0  # their sum, as a multiple of the best
            for arc in range(offsets[state], offsets[state + 1]):
                score = before[sources[arc]] + weights[arc]
                if score > best:
                    others = (
                        (others + 1) * np.exp(best - score) if best - score > _NEGLIGIBLE else 0
                    )
                    best = score
                elif score - best > _NEGLIGIBLE:
                    others += np.exp(score - best)
            if others:
                best += np.log(1 + others)
            alpha[frame + 1, state] = best + scores[frame, emitted[state]]
    return alpha


@njit(cache=True, nogil=True)
def _backward(
    alpha: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    emitted: np.ndarray,
    scores: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """Hand each state's probability back along its arcs, so that unlikely states cost nothing."""
    units, uses = np.zeros(scores.shape, np.float32), np.zeros(len(sources))
    total, likely = alpha[-1, -1], np.zeros(len(emitted))
    likely[-1] = total > -np.inf
    least = np.exp(_NEGLIGIBLE)
    for frame in range(len(scores) - 1, -1, -1):
        before = np.zeros(len(emitted))
        for state in range(len(emitted)):
            if likely[state] > least:
                units[frame, emitted[state]] += likely[state]
                arrived = alpha[frame + 1, state] - scores[frame, emitted[state]]
                for arc in range(offsets[state], offsets[state + 1]):
                    share = np.exp(alpha[frame, sources[arc]] + weights[arc] - arrived)
                    before[sources[arc]] += likely[state] * share
                    uses[arc] += likely[state] * share
        likely = before
    return total, units, uses
