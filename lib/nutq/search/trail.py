"""What tokens have spelt inside the escape: a tree of units, each with a pointer to the last."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numba import njit

from nutq.search.graph import ESCAPED

# Step 0 is the empty spelling. An arc that spells step s has the form ESCAPED - s.
STEP = np.dtype([("before", "i4"), ("unit", "i4"), ("weight", "f4")])  # `weight` is of all so far


@njit(cache=True, nogil=True)
def extend(trail: np.ndarray, steps: int, tokens: np.ndarray, arcs: np.ndarray) -> int:
    """Add a step for each token that has just taken an arc of the escape; returns their number."""
    for token in tokens:
        if token.arc >= 0:
            step = trail[steps]
            step.before, step.unit = token.step, token.unit
            step.weight = trail[token.step].weight + arcs[token.arc].weight
            token.step, token.arc = steps, -1
            steps += 1
    return steps


@njit(cache=True, nogil=True)
def compact(trail: np.ndarray, tokens: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The steps that the tokens and lattice arcs still need. Both are renumbered in place."""
    needed = np.zeros(len(trail), np.bool_)
    needed[0] = True
    for token in tokens:
        needed[token.step] = True
    for word in words:
        needed[max(0, ESCAPED - word.form)] = True
    for i in range(len(trail) - 1, 0, -1):
        needed[trail[i].before] |= needed[i]
    kept, renumbered = trail[needed], np.cumsum(needed) - 1
    for step in kept:
        step.before = renumbered[step.before]
    for token in tokens:
        token.step = renumbered[token.step]
    for word in words:
        if word.form < ESCAPED:
            word.form = ESCAPED - renumbered[ESCAPED - word.form]
    return kept


def spelt(trail: np.ndarray, forms: np.ndarray) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each escaped form, with its units."""
    before, unit = trail["before"].tolist(), trail["unit"].tolist()
    for form in np.unique(forms[forms < ESCAPED]).tolist():
        step, units = ESCAPED - form, []
        while step:
            units.append(unit[step])
            step = before[step]
        yield form, tuple(units[::-1])
