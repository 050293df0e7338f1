from itertools import product

import numpy as np
import pytest

from nutq.lexicon.guessing import guess_forms
from nutq.lexicon.spellings import agrees, is_plausible, is_possible, regularize, without_ending
from nutq.text import MARK_CLASS, MARKS, from_buckwalter, join_marks, to_buckwalter

SHORT_VOWELS = [MARK_CLASS[from_buckwalter(vowel)] for vowel in "aui"]


@pytest.mark.parametrize("seed", range(20))
def test_guesses_equal_brute_force(seed):
    probabilities = np.full((4, len(MARKS)), 1e-9)
    probabilities[:, SHORT_VOWELS] = np.random.default_rng(seed).dirichlet([3, 3, 3], 4)
    scores = {
        join_marks("دحرج", marks): probabilities[range(4), marks].prod()
        for marks in product(SHORT_VOWELS, repeat=4)
    }
    best = sorted(scores, key=scores.get, reverse=True)[:3]
    total = sum(map(scores.get, best))
    guessed = guess_forms(["دحرج"], lambda words: [np.log(probabilities)], 3)["دحرج"]
    assert guessed == pytest.approx({form: scores[form] / total for form in best})


def test_guesses_keep_given_marks_and_dagger_alifs():
    spelling = from_buckwalter("ha`*~b")
    log_probs = np.full((3, len(MARKS)), -9.0)
    log_probs[:, MARK_CLASS[from_buckwalter("~i")]] = -2
    log_probs[:, SHORT_VOWELS[1:]] = 0
    guessed = guess_forms([spelling], lambda words: [log_probs], 2)[spelling]
    assert set(map(to_buckwalter, guessed)) == {"ha`*~ibu", "ha`*~ibi"}


@pytest.mark.parametrize(
    ("form", "stem"),
    [
        ("kitaAbu", "kitaAb"),
        ("kitaAbN", "kitaAb"),
        ("rab~i", "rab~"),
        ("kitaAbihi", "kitaAbh"),
        ("kitaAbuhumo", "kitaAbhmo"),
        ("kitaAbahaA", "kitaAbhaA"),
        ("kitaAbukum", "kitaAbkum"),
        ("kitaAbunaA", "kitaAbnaA"),
        ("muwsaY", "muwsaY"),
        ("kitaAbFA", "kitaAbFA"),
    ],
)
def test_without_ending(form, stem):
    assert to_buckwalter(without_ending(from_buckwalter(form))) == stem


def test_what_a_spelling_says():
    def ask(question, *words):
        return question(*map(from_buckwalter, words))

    assert ask(agrees, "Eal~ama", "El~m") and ask(agrees, "Ealima", "Elm")
    assert not ask(agrees, "Ealima", "El~m") and not ask(agrees, "Ealima", "Eilm")
    assert all(ask(is_possible, form) for form in ("EamorNw", "hudFY`", "loyaqoDuwA", "AlotizaAmN"))
    assert not any(ask(is_possible, form) for form in ("kNtubu", "kotabu", "raHomupu", "AloqalamN"))
    assert all(ask(is_plausible, form) for form in ("nafosihi", "nafosahumo", "fahima"))
    assert not any(ask(is_plausible, form) for form in ("nafosahi", "nafosihumo", "nafsi"))
    assert to_buckwalter(ask(regularize, "<laY")) == "<ilaY"
    assert to_buckwalter(ask(regularize, "waAal~a*iy")) == "waAl~a*iy"
    assert to_buckwalter(ask(regularize, "yaquwolu")) == "yaquwlu"
    assert to_buckwalter(ask(regularize, "Aukotubo")) == "Aukotubo"
