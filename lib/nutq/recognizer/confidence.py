"""Word confidences: consensus posteriors, calibrated by a logistic regression on dev."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nutq.lm.model import UNK
from nutq.search.consensus import entry_words
from nutq.search.lattice import Lattice

_SUREST = 0.999  # a lattice's posterior of 1 only says that the rivals were pruned
_PRIOR = 1.0  # the weight of the squares that hold each coefficient near its default


@dataclass(frozen=True)
class Calibration:
    """The default leaves posteriors as they are."""

    scale: float = 1.0  # multiplies path scores before they become posteriors
    coefficients: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0)  # of `word_features`

    def confidences(self, features: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-features @ np.array(self.coefficients)))


def word_features(lattice: Lattice, chosen: np.ndarray) -> np.ndarray:
    """For entries of a confusion network: 1, the log odds of the posterior, whether the word is
    unknown, and how badly its letters fit the audio."""
    arcs, letters = lattice.arcs[chosen["arc"]], list(map(len, entry_words(lattice, chosen)))
    posteriors = chosen["posterior"].clip(1 - _SUREST, _SUREST)
    misfit = np.log1p(np.abs(arcs["acoustic"]) / letters)
    log_odds = np.log(posteriors / (1 - posteriors))
    return np.column_stack([np.ones(len(arcs)), log_odds, arcs["word"] == UNK, misfit])


def calibrate(features: np.ndarray, right: np.ndarray, scale: float) -> Calibration:
    """The likeliest coefficients, given which words were right."""
    from scipy.optimize import minimize  # slow to import, and inference has no need of it

    default = np.array(Calibration().coefficients)

    def loss(coefficients: np.ndarray) -> float:
        log_odds = np.where(right, 1, -1) * (features @ coefficients)
        return np.logaddexp(0, -log_odds).sum() + _PRIOR * np.sum((coefficients - default) ** 2)

    return Calibration(scale, tuple(minimize(loss, default).x.round(4).tolist()))


def cross_entropy(confidences: np.ndarray, right: np.ndarray) -> float:
    return float(-np.log(np.where(right, confidences, 1 - confidences).clip(1e-7)).sum())


def normalized_cross_entropy(confidences: np.ndarray, right: np.ndarray) -> float | None:
    """NIST's NCE: 1 is perfect, and 0 is no better than giving each word the share that are right.
    It has no value if all words are right, or none."""
    if right.all() or not right.any():
        return None
    return 1 - cross_entropy(confidences, right) / cross_entropy(right.mean(keepdims=True), right)
