import numpy as np
import pytest
import torch

from nutq.lexicon.units import LetterUnits


@pytest.fixture(scope="session")
def ctc_viterbi():
    """The best alignment's score, as the limit of torch's sum over alignments."""

    def score(log_probs, ids):
        sharp = 1e6 * torch.tensor(log_probs, dtype=torch.float64)
        lengths = torch.tensor(len(log_probs)), torch.tensor(len(ids))
        targets = torch.tensor([ids], dtype=torch.long)
        return -torch.ctc_loss(sharp[:, None], targets, *lengths, 0, 0).item() / 1e6

    return score


@pytest.fixture(scope="session")
def spoken():
    """Sharp posteriors of a text: each unit on a frame of its own, and a blank after it."""

    def posteriors(text, units=None, others=-15):
        units = units or LetterUnits()
        ids = [unit for form in text.split() for unit in (*units.spell(form)[0][0], units.boundary)]
        log_probs = np.full((2 * len(ids), len(units.symbols)), others, np.float32)
        log_probs[np.arange(0, len(log_probs), 2), ids] = log_probs[1::2, units.blank] = 0
        return log_probs[:-2]

    return posteriors
