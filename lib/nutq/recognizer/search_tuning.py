"""The weights of a lattice's scores and the calibration of confidences, chosen on dev lattices."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize

from nutq.corpus.sets import read_rows
from nutq.recognizer.confidence import Calibration, calibrate, cross_entropy, word_features
from nutq.score.alignment import align
from nutq.search.consensus import confusion_network, consensus, entry_words
from nutq.search.lattice import Lattice, weigh
from nutq.search.paths import n_best
from nutq.search.threads import in_threads
from nutq.settings.search import Weights
from nutq.tables import Row
from nutq.text import normalize, strip_marks

Words = Sequence[str]

# Moving a weight this far from its setting must save one expected error, and twice as far, four.
_STRIDES = {"lm": 0.15, "pronunciation": 0.2, "word": 1.0, "spelling": 0.15, "escape": 1.5}
_BONUSES = ("word", "escape")
_HYPOTHESES = 100
_ROUNDS = 2  # the second has the best hypotheses under the weights of the first
_SCALES = (1.0, 0.8, 0.6, 1.25)
_MOST_DEV_UTTERANCES = 1000


def dev_rows(data: Path) -> list[Row]:
    rows = read_rows(data / "dev")
    return rows[:: ceil(len(rows) / _MOST_DEV_UTTERANCES)]


def bare_words(text: str) -> list[str]:
    return strip_marks(normalize(text)).split()


def tune_weights(
    lattices: Sequence[Lattice], said: Sequence[Words], start: Weights, fixed: Collection[str] = ()
) -> Weights:
    """The weights with the fewest expected word errors. Unlike the errors of the best paths, these
    change smoothly, so a few lucky words cannot decide."""
    strides = {name: stride for name, stride in _STRIDES.items() if name not in fixed}
    bounds = [
        (None if name in _BONUSES else -getattr(start, name) / stride, None)
        for name, stride in strides.items()
    ]

    def moved(steps: np.ndarray) -> Weights:
        pairs = zip(strides.items(), steps.tolist(), strict=True)
        return replace(start, **{n: getattr(start, n) + size * step for (n, size), step in pairs})

    def cost(steps: np.ndarray, risk: _Risk) -> float:
        return risk.expected_errors(moved(steps)) + float(steps @ steps)

    steps = np.zeros(len(strides))
    for _ in range(_ROUNDS):
        steps = minimize(cost, steps, (_Risk(lattices, said, moved(steps)),), bounds=bounds).x
    return replace(start, **{name: round(getattr(moved(steps), name), 3) + 0.0 for name in strides})


def tune_calibration(
    lattices: Sequence[Lattice], said: Sequence[Words], weights: Weights
) -> Calibration:
    """The scale and coefficients under which the right and wrong words are likeliest."""

    def fitted(scale: float) -> tuple[float, Calibration]:
        heard, features = consensus_words(lattices, weights, scale)
        _, right = align(said, heard).matches()
        calibration = calibrate(features, right, scale)
        loss = cross_entropy(calibration.confidences(features), right)
        return loss / max(1, len(right)), calibration

    return min(map(fitted, _SCALES), key=lambda fit: fit[0])[1]


def consensus_words(
    lattices: Sequence[Lattice], weights: Weights, scale: float
) -> tuple[list[Words], np.ndarray]:
    """The bare words of each lattice, and the features of all of them."""
    chosen = [consensus(confusion_network(lattice, weights, scale)) for lattice in lattices]
    features = np.concatenate(list(map(word_features, lattices, chosen)))
    return list(map(entry_words, lattices, chosen)), features


class _Risk:
    """The best hypotheses of all utterances, end to end, with their word errors."""

    def __init__(
        self, lattices: Sequence[Lattice], said: Sequence[Words], weights: Weights
    ) -> None:
        lists = list(in_threads(lambda lattice: n_best(lattice, weights, _HYPOTHESES), lattices))
        errors, paths, arcs = [], [], 0
        for lattice, reference, hypotheses in zip(lattices, said, lists, strict=True):
            words, classes = lattice.classes
            for hypothesis in hypotheses:
                heard = [words[word] for word in classes[hypothesis.path[:-1]].tolist()]
                errors.append(Levenshtein.distance(reference, heard))
                paths.append(arcs + hypothesis.path)
            arcs += len(lattice.arcs)
        used, self.steps = np.unique(np.concatenate(paths), return_inverse=True)
        self.arcs = np.concatenate([lattice.arcs for lattice in lattices])[used]
        self.errors, self.sizes = np.array(errors), list(map(len, lists))
        self.path_starts = np.cumsum([0, *map(len, paths[:-1])])
        self.list_starts = np.cumsum([0, *self.sizes[:-1]])

    def expected_errors(self, weights: Weights) -> float:
        scores = np.add.reduceat(weigh(self.arcs, weights)[self.steps], self.path_starts)
        totals = np.logaddexp.reduceat(scores, self.list_starts)
        return float(np.exp(scores - np.repeat(totals, self.sizes)) @ self.errors)
