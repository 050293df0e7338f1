from types import SimpleNamespace

import numpy as np
import pytest

from nutq.lexicon.units import LetterUnits
from nutq.recognizer.phrases import Grammar

UNITS = LetterUnits()


@pytest.mark.parametrize(
    ("said", "sure"),
    [
        ("اِفْتَحِ الْبَابَ", [True, True]),
        ("اِفْتَحِ الصُّنْدُوقَ", [True, False]),
        ("اِنْظُرْ الْبَابَ", [False, True]),
        ("اِفْتَحِ الْبَابَ ثُمَّ اِجْلِسْ", [True, False]),
        ("", []),
    ],
)
def test_the_only_phrase_is_unsure_where_something_else_was_said(said, sure):
    model = SimpleNamespace(units=UNITS, lexicon={}, has=lambda network: False)
    ids = [unit for form in said.split() for unit in (*UNITS.spell(form)[0][0], UNITS.boundary)]
    frames = [frame for unit in ids for frame in (unit, UNITS.blank)]
    log_probs = np.where(np.eye(len(UNITS.symbols))[frames], 0, -15).astype(np.float32)
    _, chosen = Grammar(model, ["افتح الباب"]).choose(log_probs, 1.0)
    assert chosen["posterior"] == pytest.approx(np.array(sure, float), abs=0.01)
