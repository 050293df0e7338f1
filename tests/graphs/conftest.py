import pytest
import torch


@pytest.fixture(scope="session")
def ctc_viterbi():
    """The best alignment's score, as the limit of torch's sum over alignments."""

    def score(log_probs, ids):
        sharp = 1e6 * torch.tensor(log_probs, dtype=torch.float64)
        lengths = torch.tensor(len(log_probs)), torch.tensor(len(ids))
        targets = torch.tensor([ids], dtype=torch.long)
        return -torch.ctc_loss(sharp[:, None], targets, *lengths, 0, 0).item() / 1e6

    return score
