from types import SimpleNamespace

import numpy as np
import pytest
import torch

from nutq.acoustic.losses import GraphLoss, loss_engine
from nutq.diacritizer.prior import TextPrior
from nutq.graphs.vowelling import GivenWord, vowelling_graph
from nutq.lexicon.lexicon import Form
from nutq.lexicon.units import LetterUnits
from nutq.search.hlg import expand
from nutq.settings.acoustic import PriorSettings
from nutq.text import MARKS, split_marks
from nutq.text_model.encoding import ALLOWED, allows, encode
from nutq.text_model.model import Reading

UNITS = LetterUnits()
VERB, PLURAL = "كَتَبَ", "كُتُبٌ"
FATHA, DAMMA = MARKS.index("َ"), MARKS.index("ُ")


def prior_of(fatha, damma, bare, lexicon=None, sample=(), **settings):
    """Its text model says the same of each of three letters."""
    probs = np.full((3, len(MARKS)), (1 - fatha - damma - bare) / 12)
    probs[:, [FATHA, DAMMA, 0]] = fatha, damma, bare

    def read(texts):
        allowed = allows(encode(texts[0])[1:4, ALLOWED]).numpy()
        return [Reading(np.where(allowed, np.log(probs), -np.inf), np.zeros((3, 0)), None)]

    model = SimpleNamespace(mark_log_probs=lambda texts: [np.log(probs) for _ in texts], read=read)
    return TextPrior(model, lexicon, PriorSettings(**settings), sample)


@pytest.mark.parametrize("settings", [{}, {"exponent": 0}, {"exponent": 1, "floor": 0}])
def test_it_sums_to_one_and_keeps_the_given_marks(settings):
    word, number = prior_of(0.8, 0.1, 0.05, **settings)("كُتبّ 12")
    probs = np.exp(word.mark_weights)
    assert probs.sum(1) == pytest.approx(1)
    assert probs[0, DAMMA] == pytest.approx(1)
    assert probs[1].all()
    assert (probs[2] > 0).tolist() == ["ّ" in mark for mark in MARKS]
    assert number == GivenWord("12", forms={"12": 0})


def test_it_is_tempered_and_floored_but_not_for_a_bare_letter():
    [word] = prior_of(0.9, 0.1 - 2e-9, 1e-9, exponent=0.5, floor=0.01)("كتب")
    expected = np.full(len(MARKS), 0.01)
    expected[[FATHA, DAMMA, 0]] = np.array([0.9**0.5, 0.1**0.5, 1e-9]) / (0.9**0.5 + 0.1**0.5)
    assert word.mark_weights[0] == pytest.approx(np.log(expected / expected.sum()), abs=1e-3)


def test_a_mark_gains_nothing_by_being_common():
    [word] = prior_of(0.9, 0.1 - 2e-9, 1e-9, sample=["كتب"] * 300)("كتب")
    assert word.mark_weights[0, FATHA] == pytest.approx(word.mark_weights[0, DAMMA], abs=0.01)


def test_whole_forms_sum_to_one_and_keep_the_given_marks():
    lexicon = {"كتب": [Form(VERB, 0.5, 10), Form(PLURAL, 0.5, 10)]}
    prior = prior_of(0.99, 1e-4, 1e-3, lexicon, floor=0.01)
    [bare], [begun] = prior("كتب"), prior("كُتب")
    assert bare.mark_weights is None
    assert bare.forms[PLURAL] - bare.forms[VERB] == pytest.approx(np.log(0.01), abs=0.01)
    assert PLURAL in begun.forms and {split_marks(form)[1][0] for form in begun.forms} == {DAMMA}
    for word in (bare, begun):
        assert np.exp(list(word.forms.values())).sum() == pytest.approx(1)


def learnt(words, frames=6):
    """What free logits come to say under the loss."""
    graphs, loss = (
        [expand(vowelling_graph(words, UNITS, True))],
        GraphLoss(UNITS, loss_engine("numba")),
    )
    logits = torch.zeros(1, frames, len(UNITS.symbols), requires_grad=True)
    for _ in range(150):
        [gradient] = torch.autograd.grad(loss.ctc(logits.log_softmax(2), [frames], graphs), logits)
        logits.data -= 2 * gradient
    return UNITS.read(logits[0].argmax(1).unique_consecutive().tolist())


@pytest.mark.parametrize("frames", [6, 12])
def test_training_does_not_drift_to_no_marks(frames):
    assert learnt(prior_of(0.9, 0.09, 0.005)("كتب"), frames) == VERB
    assert learnt([GivenWord("كتب", np.zeros((3, len(MARKS))))], frames) == "كتب"
