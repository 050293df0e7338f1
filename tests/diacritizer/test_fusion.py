from itertools import product

import pytest
import torch

from nutq.diacritizer.clues import CIRCUMSTANCES, EXPERTS, PLACES, Clues
from nutq.diacritizer.fusion import Fusion

AUDIO, TEXT = EXPERTS.index("audio"), EXPERTS.index("text")
LAST_OF_ALL = CIRCUMSTANCES.index("last of all")


def random_word(size, forms):
    return Clues(
        torch.randn(size, 15, len(EXPERTS)),
        torch.rand(size, len(CIRCUMSTANCES)),
        (torch.rand(size, 15) < 0.8) | (torch.arange(15) < 3),
        torch.tensor([size]),
        torch.zeros(forms, dtype=torch.long),
        torch.rand(forms) * 50,
        torch.randint(3, (forms * size,)),
    )


def every_vowelling(fusion, word):
    """Each one's classes and probability."""
    scores = torch.einsum("lce,le->lc", word.experts, fusion.weights(word.circumstances))
    scores += word.circumstances[:, : len(PLACES)] @ fusion.habits
    size = len(scores)
    paths = torch.tensor(list(product(range(15), repeat=size)))
    weights = (scores.exp() * word.allowed)[range(size), paths].prod(1)
    bonus = 1 + fusion.lexicon[0] + fusion.lexicon[1] * word.form_counts.log1p() / 3
    is_form = (paths[:, None] == word.form_marks.view(-1, size)).all(2)
    weights = weights * (1 + is_form.float() @ bonus.exp())
    return paths, weights / weights.sum()


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_probabilities_and_loss_equal_the_sums_over_every_vowelling(seed):
    torch.manual_seed(seed)
    fusion, words = Fusion(), [random_word(3, 4), random_word(1, 0), random_word(2, 2)]
    for parameter in fusion.parameters():
        parameter.normal_(std=0.2)
    right = [(torch.rand(len(w.allowed), 15) < 0.3) | (torch.arange(15) < 2) for w in words]
    marginals, loss = [], 0
    for word, own in zip(words, right, strict=True):
        paths, shares = every_vowelling(fusion, word)
        marginals.append(torch.einsum("p,plc->lc", shares, torch.eye(15)[paths]))
        loss -= shares[own[range(len(own)), paths].all(1)].sum().log()
    clues = Clues.joined(words)
    torch.testing.assert_close(fusion.probabilities(clues), torch.cat(marginals))
    assert fusion.loss(clues, torch.cat(right)).item() == pytest.approx(loss.item(), rel=1e-4)


def test_it_learns_to_distrust_the_audio_only_where_it_misleads():
    torch.manual_seed(0)
    count = 1200
    truth, other = torch.eye(15)[torch.randint(15, (2, count))]
    at_the_end = torch.arange(count) % 2 == 0
    experts = torch.zeros(count, 15, len(EXPERTS))
    experts[..., AUDIO] = 4 * torch.where(at_the_end[:, None], other, truth)
    experts[..., TEXT] = 3 * torch.where(torch.rand(count, 1) < 0.8, truth, other)
    circumstances = torch.zeros(count, len(CIRCUMSTANCES))
    circumstances[:, 0], circumstances[:, LAST_OF_ALL] = 1, at_the_end
    none, sizes = torch.zeros(0, dtype=torch.long), torch.ones(count, dtype=torch.long)
    clues = Clues(experts, circumstances, torch.ones(count, 15) > 0, sizes, none, none * 1.0, none)

    def accuracies(fusion):
        right = (fusion.probabilities(clues).argmax(1) == truth.argmax(1)).float()
        return right[at_the_end].mean(), right[~at_the_end].mean()

    assert accuracies(Fusion())[0] < 0.2
    at_the_end_only, elsewhere = accuracies(Fusion().fit(clues, truth > 0))
    assert at_the_end_only > 0.75 and elsewhere == 1
