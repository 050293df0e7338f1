from dataclasses import replace

import numpy as np
import pytest

from nutq.errors import UserError
from nutq.lm.lmplz import estimate_with_lmplz
from nutq.lm.tokens import Encoder, verbatim
from nutq.settings.lm import LmSettings

SETTINGS = LmSettings(order=3, lmplz_memory="50M")


@pytest.mark.parametrize("size", [None, 2000, 4000])
def test_the_same_model_as_in_memory(size, lmplz, random_text, build, tmp_path):
    lines = random_text(3, 1200, 3000)
    words = size and [f"w{index}" for index in range(size)]
    settings = replace(SETTINGS, lmplz_prune=())
    theirs = estimate_with_lmplz(lines, Encoder(verbatim, words), settings, tmp_path)
    ours = build(lines, 3, words=words)
    assert (theirs.words, theirs.counts) == (ours.words, ours.counts)
    np.testing.assert_allclose(theirs.arrays.log_prob, ours.arrays.log_prob, atol=1e-3)
    assert not any(tmp_path.iterdir())


def test_rare_ngrams_are_left_on_disk(lmplz, random_text, build, worst_sum, tmp_path):
    lines = random_text(0)
    model = estimate_with_lmplz(lines, Encoder(verbatim), SETTINGS, tmp_path)
    assert model.counts[:2] == build(lines).counts[:2]
    assert 0 < model.counts[2] < build(lines).counts[2]
    assert worst_sum(model) < 1e-4


def test_its_own_complaint_is_passed_on(lmplz, random_text, tmp_path):
    settings = replace(SETTINGS, lmplz_memory="plenty")
    with pytest.raises(UserError, match=r"(?s)lmplz failed.*plenty"):
        estimate_with_lmplz(random_text(0, 9000), Encoder(verbatim), settings, tmp_path)


def test_an_empty_text(lmplz, tmp_path):
    with pytest.raises(UserError, match="has no words"):
        estimate_with_lmplz([" "], Encoder(verbatim), SETTINGS, tmp_path)


def test_a_missing_lmplz_says_how_to_build_it(tmp_path):
    settings = replace(SETTINGS, lmplz=str(tmp_path / "lmplz"))
    with pytest.raises(UserError, match=r"build_lmplz\.sh"):
        estimate_with_lmplz(["a"], Encoder(verbatim), settings, tmp_path)
