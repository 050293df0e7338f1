from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.errors import UserError
from nutq.graphs.decoding import decoding_graph
from nutq.graphs.phrases import (
    ANY_VOWELLING,
    boosted_graph,
    grammar_graph,
    phrase_bonuses,
    phrase_word,
)
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import LetterUnits
from nutq.lm.model import SPECIAL_WORDS, Level, NgramModel
from nutq.search.decoder import decode, search, search_to_the_end
from nutq.search.rescoring import rescore
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.text import MARKS, join_marks, strip_marks

UNITS = LetterUnits()
LEXICON = Lexicon(
    {
        "من": [Form("مِنْ", 0.75, 3), Form("مَنْ", 0.25, 1)],
        "سار": [Form("سَارَ", 1, 1)],
        "صار": [Form("صَارَ", 1, 1)],
    }
)
WORDS = [*SPECIAL_WORDS, *LEXICON]
LM = NgramModel.from_levels(WORDS, [Level(np.zeros(6, int), np.arange(6), np.full(6, -2.0))])
SETTINGS = SearchSettings(60.0, np.inf, weights=Weights(1.0, 1.0, 0.0))


def phrases(*texts):
    return [[phrase_word(word, LEXICON, word) for word in text.split()] for text in texts]


def heard(graph, log_probs):
    best = search_to_the_end(graph, log_probs, SETTINGS).best_path(SETTINGS.weights)
    return " ".join(graph.words[word] for word in best.arcs["word"]), best.score


@pytest.mark.parametrize("seed", range(6))
def test_a_grammar_equals_brute_force_over_its_vowellings(seed, ctc_viterbi):
    ways = {
        "من": [("مِنْ", np.log(0.75)), ("مَنْ", np.log(0.25))]
        + [(join_marks("من", marks), ANY_VOWELLING) for marks in product(range(15), repeat=2)],
        "مَن": [("مَنْ", np.log(0.25))] + [("مَن" + mark, ANY_VOWELLING) for mark in MARKS],
        "نَمْ": [("نَمْ", 0.0)],
    }
    logits = np.full((6, len(UNITS.symbols)), -12.0)
    used = [UNITS.blank, *UNITS.spell("مِنْمَنُ")[0][0]]
    logits[:, used] = 4 * np.random.default_rng(seed).normal(size=(6, len(used)))
    log_probs = log_softmax(logits, axis=1).astype(np.float32)
    log_probs[:, UNITS.boundary] = -100
    scores = [(ctc_viterbi(log_probs, []), "")] + [
        (weight + ctc_viterbi(log_probs, list(UNITS.spell(form)[0][0])), written)
        for written, forms in ways.items()
        for form, weight in forms
    ]
    written, score = heard(grammar_graph(phrases(*ways), UNITS), log_probs)
    assert score == pytest.approx(max(scores)[0], abs=1e-3)
    assert score == pytest.approx(max(s for s, word in scores if word == written), abs=1e-3)


def test_a_grammar_gives_one_whole_phrase_or_nothing(spoken):
    graph = grammar_graph(phrases("من سار", "من", "نجوى صار هنا"), UNITS)
    assert heard(graph, spoken("مَنْ صَارَ"))[0] == "من سار"
    assert heard(graph, spoken("مُنَّ"))[0] == "من"
    assert heard(graph, spoken("نَجْوَى سَارَ هُنَا"))[0] == "نجوى صار هنا"
    silence = np.repeat(spoken("مِنْ")[1:2], 50, axis=0)
    assert heard(graph, silence)[0] == heard(graph, silence[:0])[0] == ""


def test_a_word_that_cannot_be_spelt_is_named():
    with pytest.raises(UserError, match="cannot spell '12'"):
        grammar_graph(phrases("من 12"), UNITS)


@pytest.mark.parametrize("seed", range(10))
def test_bonuses_count_every_whole_phrase_even_where_they_overlap(seed):
    rng = np.random.default_rng(seed)
    boosted = {"".join(rng.choice(list("abc"), rng.integers(1, 5))) for _ in range(5)}
    text = "".join(rng.choice(list("aabbccd"), 200))
    found = sum(len(one) for one in boosted for i in range(200) if text.startswith(one, i))
    assert phrase_bonuses(list(boosted), 1.5).score(text) == pytest.approx(1.5 * found)


@pytest.mark.parametrize(
    ("boosted", "expected"),
    [("من صار", "من صار"), ("صار من", "من سار"), ("ثار", "من ثار"), ("نجوى", "من سار")],
)
def test_boosting_settles_a_doubtful_word_in_or_out_of_the_lexicon(spoken, boosted, expected):
    log_probs = np.maximum(spoken("مَنْ سَارَ"), np.maximum(spoken("مَنْ صَارَ"), spoken("مَنْ ثَارَ")) - 2)
    plain = decoding_graph(LEXICON, UNITS, LM, GraphSettings())
    lattice = decode(boosted_graph(plain, phrases(boosted), UNITS, LM, 12.0), log_probs, SETTINGS)
    lattice = rescore(lattice, LM, SETTINGS, phrase_bonuses([boosted.split()], 12.0))
    best = lattice.best_path(SETTINGS.weights)
    assert strip_marks(best.text) == expected
    bonus = 12 * len(boosted.split()) * (boosted in expected)
    assert best.arcs["lm"].sum() == pytest.approx(-4 + bonus)


def test_a_boosted_word_is_known_to_an_lm_over_forms():
    unigrams = Level(np.zeros(6, int), np.arange(6), np.full(6, -2.0))
    lm = NgramModel.from_levels([*SPECIAL_WORDS, "مَنْ", "سَارَ", "صَارَ"], [unigrams])
    plain = decoding_graph(LEXICON, UNITS, lm, GraphSettings(escape=False))
    added = boosted_graph(plain, phrases("من صار"), UNITS, lm, 6.0).labels[len(plain.labels) :]
    assert added["pronunciation"] == pytest.approx(
        [np.log(0.75), np.log(0.25), ANY_VOWELLING, 0, ANY_VOWELLING]
    )


@pytest.mark.parametrize("said", ["مِنْ سَارَ مِنْ سَارَ مِنْ", "مِنْ سَارَ مِنْ سَارَ مِنْ صَارَ سَارَ"])
def test_speech_may_stop_or_turn_away_within_a_long_boosted_phrase(spoken, said):
    plain = decoding_graph(LEXICON, UNITS, LM, GraphSettings())
    boosted = "من سار من سار من نجوى هنا"
    graph, settings = boosted_graph(plain, phrases(boosted), UNITS, LM, 12.0), SearchSettings()
    lattice, complete = search(graph, spoken(said), settings)
    lattice = rescore(lattice, LM, settings, phrase_bonuses([boosted.split()], 12.0))
    assert complete
    assert lattice.best_path(settings.weights).text == said
