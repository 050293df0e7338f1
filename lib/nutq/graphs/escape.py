"""The escape for unknown words: an n-gram model of spellings, as an automaton without epsilons."""

from __future__ import annotations

from math import ceil

import numpy as np
from numba import njit

from nutq.lexicon.units import Units
from nutq.lm.estimation import estimate
from nutq.lm.model import BOS, EOS, SPECIAL_WORDS, NgramArrays, NgramModel, start_state, step
from nutq.lm.pruning import prune
from nutq.search.graph import ARC, NO_LABEL
from nutq.settings.search import GraphSettings
from nutq.text import is_arabic

_FIRST_UNIT = len(SPECIAL_WORDS)  # unit u is the model's word u + _FIRST_UNIT
_MOST_SPELLINGS = 200_000
_LEAST_LOG_PROB = -14.0  # rarer steps get no arc


def spelling_model(
    spellings: np.ndarray, offsets: np.ndarray, units: Units, settings: GraphSettings
) -> NgramModel:
    """Each spelling counts once, since unknown words are like rare ones."""
    stride = ceil((len(offsets) - 1) / _MOST_SPELLINGS)
    lengths = np.diff(offsets)
    chosen = np.arange(len(lengths)) % stride == 0
    tokens = spellings[np.repeat(chosen, lengths)] + _FIRST_UNIT
    ends = np.cumsum(lengths[chosen])
    tokens = np.insert(tokens, np.repeat(ends, 2), np.tile([EOS, BOS], len(ends)))
    words = [*SPECIAL_WORDS, *units.symbols]
    # Kneser-Ney's lower orders do not survive pruning.
    model = estimate(np.roll(tokens, 1), words, settings.escape_order, "katz").model
    return prune(model, settings.escape_ngrams)


def escape_arcs(
    model: NgramModel, units: Units, first_state: int, exit_state: int, label: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Sources, arcs and the state after the last. A word begins in `first_state` with a letter,
    and ends with a boundary arc to `exit_state`."""
    is_state = model.arrays.next_state == np.arange(len(model.arrays.word))
    start = start_state(model.arrays)
    is_state[start] = False
    histories = np.concatenate([[start], np.flatnonzero(is_state)])
    state_of = np.zeros(len(is_state), np.int32)
    state_of[histories] = first_state + np.arange(len(histories))

    unit = np.delete(np.arange(len(units.symbols)), units.blank)
    ends_word = unit == units.boundary
    log_probs, targets = _steps(
        model.arrays, histories, np.where(ends_word, EOS, unit + _FIRST_UNIT)
    )
    arcs = np.empty(log_probs.shape, ARC)
    arcs["unit"], arcs["weight"] = unit, log_probs
    arcs["target"] = np.where(ends_word, exit_state, state_of[targets])
    arcs["label"] = np.where(ends_word, label, NO_LABEL)
    kept = (log_probs > _LEAST_LOG_PROB) | ends_word
    kept[0] &= [is_arabic(units.symbols[index]) for index in unit]
    return state_of[histories[kept.nonzero()[0]]], arcs[kept], first_state + len(histories)


@njit(cache=True, nogil=True)
def _steps(
    model: NgramArrays, states: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log probability of each word in each state, and the state after it."""
    log_probs = np.empty((len(states), len(words)), np.float32)
    targets = np.empty((len(states), len(words)), np.int32)
    for row, state in enumerate(states):
        for column, word in enumerate(words):
            log_probs[row, column], targets[row, column] = step(model, state, word)
    return log_probs, targets
