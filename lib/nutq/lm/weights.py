"""Mixture weights by expectation maximization."""

from collections.abc import Sequence

import numpy as np

_TOLERANCE = 1e-7  # of the mean log probability
_MOST_ITERATIONS = 500
_LEAST_WEIGHT = 1e-4  # so that what only one part knows keeps a real probability


def fit_weights(
    dev: np.ndarray, held_out: Sequence[np.ndarray] = (), dev_share: float = 1.0
) -> np.ndarray:
    """The weights under which the texts are likeliest; equal weights if there is no text.

    Each text is an array (parts, tokens) of probabilities. Whatever their lengths, dev counts for
    `dev_share` and the held-out slices for equal shares of the rest.
    """
    slices = [probs for probs in held_out if probs.size]
    shares = [(1 - dev_share if dev.size else 1) / len(slices) for _ in slices]
    texts = [(dev, dev_share if slices else 1), *zip(slices, shares, strict=True)]
    probs = np.hstack([text for text, _ in texts])
    says = np.concatenate([np.full(t.shape[1], share / max(t.shape[1], 1)) for t, share in texts])

    weights = np.full(len(probs), 1 / len(probs))
    previous = -np.inf
    for _ in range(_MOST_ITERATIONS if says.size else 0):
        mixed = weights @ probs
        likelihood = says @ np.log(mixed)
        if likelihood - previous < _TOLERANCE:
            break
        previous = likelihood
        weights = np.maximum(weights * (probs @ (says / mixed)), _LEAST_WEIGHT)
        weights /= weights.sum()
    return weights
