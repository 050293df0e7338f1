"""How well a model predicts a text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nutq.lm.model import BOS, EOS, UNK, NgramModel, score_tokens


class Fit(NamedTuple):
    sentences: int
    words: int
    oov: float  # percent of the words
    perplexity: float  # over known words and sentence ends
    perplexity_with_oov: float  # with unknown words as <unk>


def measure(model: NgramModel, tokens: np.ndarray) -> Fit:
    """`tokens` holds at least one sentence."""
    log_probs = score_tokens(model.arrays, tokens)
    sentences = int((tokens == EOS).sum())
    words = len(tokens) - 2 * sentences
    return Fit(
        sentences,
        words,
        oov=100 * int((tokens == UNK).sum()) / words,
        perplexity=math.exp(-log_probs[_known(tokens)].mean()),
        perplexity_with_oov=math.exp(-log_probs[tokens != BOS].mean()),
    )


def known_word_probs(models: Sequence[NgramModel], tokens: np.ndarray) -> np.ndarray:
    """The probabilities (models, tokens) of the known words and sentence ends."""
    return np.exp([score_tokens(model.arrays, tokens)[_known(tokens)] for model in models])


def _known(tokens: np.ndarray) -> np.ndarray:
    return (tokens != BOS) & (tokens != UNK)
