from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.graphs.decoding import decoding_graph
from nutq.graphs.escape import spelling_model
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import LetterUnits, make_units
from nutq.lm.model import SPECIAL_WORDS, UNK, Level, NgramModel
from nutq.search import decoder
from nutq.search.decoder import decode
from nutq.search.graph import Graph
from nutq.search.rescoring import UNLISTED_FORM, rescore
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.settings.units import UnitsSettings
from nutq.text import normalize, strip_marks

FORMS = ["لَنْ", "نَالَ", "لَا", "كَتَبَ", "مَكْتَبٌ", "سَلَامٌ", "فِي", "شَمْسٌ", "مُسْلِمٌ", "عَلَى"]
LEXICON = Lexicon({strip_marks(form): [Form(form, 1, 1)] for form in FORMS})
WORDS = [*SPECIAL_WORDS, *LEXICON]
SIZE = len(WORDS)
LM = NgramModel.from_levels(
    WORDS, [Level(np.zeros(SIZE, int), np.arange(SIZE), np.full(SIZE, -2.5))]
)
UNITS = LetterUnits()
WEIGHTS = Weights(0.5, 0.5, 0.5)
SETTINGS = SearchSettings(weights=WEIGHTS)


@pytest.fixture(scope="module")
def graph():
    return decoding_graph(LEXICON, UNITS, LM, GraphSettings())


@pytest.mark.parametrize("seed", range(6))
def test_the_escape_equals_brute_force_over_spellings(graph, seed, ctc_viterbi):
    rng = np.random.default_rng(seed)
    spellings = sorted(UNITS.spell(form)[0][0] for form in FORMS)
    offsets = np.cumsum([0, *map(len, spellings)])
    letters = spelling_model(np.concatenate(spellings, dtype="i4"), offsets, UNITS, GraphSettings())
    used = UNITS.spell("كُم")[0][0]  # no word of the lexicon has only these
    logits = np.full((4, len(UNITS.symbols)), -60.0)
    logits[:, [UNITS.blank, *used]] = 4 * rng.normal(size=(4, 4)) - [8, 0, 0, 0]
    log_probs = log_softmax(logits, axis=1).astype(np.float32)

    candidates = []
    for ids in (ids for length in range(1, 5) for ids in product(used, repeat=length)):
        if ids[0] != used[1]:
            spelling = 0.8 * letters.score(UNITS.symbols[unit] for unit in ids)
            score = ctc_viterbi(log_probs, list(ids)) + 0.5 * (LM.score(["?"]) + spelling) + 0.5
            candidates.append((score, spelling, UNITS.read(ids)))
    score, spelling, text = max(candidates)

    best = decode(graph, log_probs, replace(SETTINGS, beam=50, unit_beam=40)).best_path(WEIGHTS)
    assert best.text == text
    assert [best.score, *best.arcs["pronunciation"]] == pytest.approx([score, spelling], abs=1e-3)


def test_unknown_words_are_spelt_among_known_ones(graph, spoken, tmp_path):
    graph.save(tmp_path)
    text = normalize("لَنْ مُسْتَشْفَى فِي مَلَّلَ")
    best = decode(Graph.load(tmp_path), spoken(text), SETTINGS).best_path(WEIGHTS)
    assert best.text == text
    assert (best.arcs["word"] == UNK).tolist() == [False, True, False, True]


def test_an_escaped_spelling_in_the_vocabulary_counts_as_that_class(graph, spoken):
    [arc] = rescore(decode(graph, spoken("كُتُبٌ"), SETTINGS), LM, SETTINGS).best_path(WEIGHTS).arcs
    assert (WORDS[arc["word"]], arc["pronunciation"]) == ("كتب", UNLISTED_FORM)


def test_the_escape_weight_is_paid_by_unknown_words_only(graph, spoken):
    lattice = decode(graph, spoken("لَنْ مُسْتَشْفَى فِي"), SETTINGS)
    dearer = lattice.best_path(replace(WEIGHTS, escape=-0.25))
    assert dearer.score == pytest.approx(lattice.best_path(WEIGHTS).score - 0.25)


def test_clearing_the_trail_changes_nothing(graph, monkeypatch):
    logits = 5 * np.random.default_rng(0).normal(size=(150, len(UNITS.symbols)))
    log_probs = log_softmax(logits, axis=1).astype(np.float32)
    settings = replace(SETTINGS, max_arcs_per_frame=10**6, lattice_beam=2)
    whole = decode(graph, log_probs, settings).best_path(WEIGHTS)
    monkeypatch.setattr(decoder, "_ARCS_BETWEEN_PRUNINGS", 1)
    best = decode(graph, log_probs, settings).best_path(WEIGHTS)
    assert (best.text, best.score) == (whole.text, whole.score) and len(best.text) > 20


@pytest.mark.parametrize("kind", ["pieces", "graphemes", "phones"])
def test_other_units_have_an_escape_unless_they_are_phones(kind, spoken):
    units = make_units(FORMS, UnitsSettings(kind=kind))
    graph = decoding_graph(LEXICON, units, LM, GraphSettings())
    assert (graph.escape is None) == (kind == "phones")
    if graph.escape:
        best = decode(graph, spoken("لَنْ مُسْتَشْفَيَاتٌ", units), SETTINGS).best_path(WEIGHTS)
        assert strip_marks(best.text) == "لن مستشفيات"
