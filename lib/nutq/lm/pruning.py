"""Entropy pruning (Stolcke 1998) to a given size."""

import numpy as np
from numba import njit

from nutq.lm.model import BOS, EOS, Level, NgramArrays, NgramModel, find_ngram

_TINY = 1e-9


def prune(model: NgramModel, size: int, order: int | None = None) -> NgramModel:
    """Keep all unigrams, and the `size` longer n-grams up to `order` that are worth most."""
    order = min(order or model.order, model.order)
    first, end = model.level_starts[2], model.level_starts[order + 1]
    if order == model.order and end - first <= size:
        return model
    keep = np.ones(end, bool)
    if end - first > size:
        keep[first:] = _largest(_worth(model.arrays, model.level_starts[order], end)[first:], size)
    levels = []
    for length in range(1, order + 1):
        below, start, stop = model.level_starts[length - 1 : length + 2]
        history, word, log_prob = (column[keep[start:stop]] for column in model.level(length))
        places = np.cumsum(keep[below:start], dtype=np.int32) - 1
        levels.append(Level(places[history], word, log_prob))
    return NgramModel.from_levels(model.words, levels)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """A mask of the largest values. Ties go to the first, which are the shorter n-grams."""
    threshold = np.partition(values, -count - 1)[-count - 1]
    mask = values > threshold
    mask[np.flatnonzero(values == threshold)[: count - mask.sum()]] = True
    return mask


@njit(cache=True, nogil=True)
def _worth(arrays: NgramArrays, histories: int, end: int) -> np.ndarray:
    """For each node before `end`, how much relative entropy its loss would add.

    An n-gram is worth at least as much as any that extends it, at either end: ARPA needs every
    n-gram's history, and KenLM's hash tables overflow when many lack their suffix.
    """
    first_child = arrays.first_child
    worth = np.zeros(end)
    suffix = np.zeros(end, np.int32)
    below = np.zeros(end, np.float32)  # the log probability given one word less
    marginal = np.exp(arrays.log_prob[:end].astype(np.float64))
    marginal[1 + BOS] = marginal[1 + EOS]
    for history in range(1, histories):
        children = range(first_child[history], first_child[history + 1])
        left, left_below = 1.0, 1.0
        for node in children:
            state = arrays.backoff_state[history]
            below[node], suffix[node] = find_ngram(arrays, state, arrays.word[node])
            left -= marginal[node]
            left_below -= np.exp(np.float64(below[node]))
        left, left_below = max(left, _TINY), max(left_below, _TINY)
        for node in children:
            prob = marginal[node]
            backoff = np.log((left + prob) / (left_below + np.exp(np.float64(below[node]))))
            own_loss = prob * (arrays.log_prob[node] - below[node] - backoff)
            worth[node] = marginal[history] * (
                own_loss + left * (np.log(left / left_below) - backoff)
            )
            marginal[node] *= marginal[history]
    for history in range(histories - 1, 0, -1):
        for node in range(first_child[history], first_child[history + 1]):
            worth[history] = max(worth[history], worth[node])
            worth[suffix[node]] = max(worth[suffix[node]], worth[node])
    return worth
