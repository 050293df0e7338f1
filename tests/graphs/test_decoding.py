from collections import defaultdict
from itertools import product
from math import log

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.cli import main
from nutq.errors import UserError
from nutq.graphs.decoding import decoding_graph
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import LetterUnits
from nutq.lexicon.units.graphemes import GraphemeUnits
from nutq.lexicon.units.phones import PhoneUnits
from nutq.lm.arpa import write_arpa
from nutq.lm.model import SPECIAL_WORDS, Level, NgramModel
from nutq.search.decoder import decode
from nutq.search.graph import Graph
from nutq.search.rescoring import model_word
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.text import strip_marks

WEIGHTS = Weights(0.8, 0.8, 0.5)
WIDE = SearchSettings(np.inf, np.inf, 1000, 50.0, 1000, weights=WEIGHTS)
EVERY_FORM = GraphSettings(min_form_probability=0.0, escape=False)
FORMS = {"لَ": 0.3, "لِ": 0.7, "لَنْ": 1.0, "لل": 1.0, "نَ": 0.4, "نَٰ": 0.6}
LEXICON = Lexicon(
    {
        word: [Form(form, share, 1) for form, share in FORMS.items() if strip_marks(form) == word]
        for word in map(strip_marks, FORMS)
    }
)


class TwoWayUnits(LetterUnits):
    """A word may lose its last unit."""

    def spell(self, form):
        return [way for ids, _ in super().spell(form) for way in ((ids, 0.8), (ids[:-1], 0.2))]


UNITS = LetterUnits()


def bigram(rng, words):
    """An interpolated model, in which backing off is never better than a listed bigram."""
    words = [*SPECIAL_WORDS, *words]
    size = len(words)
    unigrams = rng.dirichlet(np.full(size, 5.0))
    listed = rng.random((size, size)) < 0.4
    listed[:, 1] = listed[2] = False
    history, word = np.nonzero(listed)
    backoffs = rng.uniform(0.2, 0.6, size)
    bigrams = backoffs[history] * unigrams[word] + rng.uniform(0, 0.3, len(word))
    levels = [
        Level(np.zeros(size, int), np.arange(size), np.log(unigrams)),
        Level(history, word, np.log(bigrams)),
    ]
    return NgramModel.from_levels(words, levels, [np.log(backoffs), np.zeros(len(word))])


def recognize(graph, log_probs):
    return decode(graph, log_probs, SearchSettings()).best_path(WEIGHTS)


@pytest.mark.parametrize("seed", range(12))
def test_decoding_equals_brute_force_over_sentences(seed, ctc_viterbi):
    rng = np.random.default_rng(seed)
    units = TwoWayUnits() if seed % 2 else UNITS
    lm = bigram(rng, LEXICON)
    alike = defaultdict(dict)
    for form in FORMS:
        for ids, share in units.spell(form):
            alike[strip_marks(form), ids][form] = FORMS[form] * share
    ways = [(max(own, key=own.get), ids, log(sum(own.values()))) for (_, ids), own in alike.items()]
    logits = np.full((6, len(units.symbols)), -30.0)
    used = list({units.blank, units.boundary, *(unit for _, ids, _ in ways for unit in ids)})
    logits[:, used] = 3 * rng.normal(size=(6, len(used)))
    log_probs = log_softmax(logits, axis=1).astype(np.float32)
    log_probs[0, units.boundary] = log_probs[-1, units.boundary] = -100

    candidates = []
    for sentence in (words for length in range(4) for words in product(ways, repeat=length)):
        ids = [unit for _, ids, _ in sentence for unit in (units.boundary, *ids)][1:]
        text = " ".join(form for form, _, _ in sentence)
        lm_score, pronunciation = lm.score(strip_marks(text).split()), sum(w[2] for w in sentence)
        for lead, tail in product([[], [units.boundary]], repeat=2):
            if len(lead + ids + tail) <= len(log_probs):
                acoustic = ctc_viterbi(log_probs, lead + ids + tail)
                score = acoustic + 0.8 * (lm_score + pronunciation) + 0.5 * len(sentence)
                candidates.append((score, acoustic, pronunciation, text))
    *scores, text = max(candidates)

    graph = decoding_graph(LEXICON, units, lm, EVERY_FORM)
    best = decode(graph, log_probs, WIDE).best_path(WEIGHTS)
    assert best.text == text
    assert [graph.words[word] for word in best.arcs["word"]] == strip_marks(text).split()
    found = [best.score, best.acoustic, best.arcs["pronunciation"].sum()]
    assert found == pytest.approx(scores, abs=1e-3)


@pytest.fixture(scope="module")
def lm():
    return bigram(np.random.default_rng(0), LEXICON)


@pytest.fixture(scope="module")
def graph(lm):
    return decoding_graph(LEXICON, UNITS, lm, GraphSettings(escape=False))


def test_words_have_their_frames(graph, spoken):
    lattice = decode(graph, spoken("لَنْ نَ"), SearchSettings())
    best = lattice.best_path(WEIGHTS)
    assert best.text == "لَنْ نَٰ"
    assert best.arcs[["start", "end"]].tolist() == [(0, 7), (10, 13)]


def test_homophones_share_the_lattice_and_each_has_all_of_its_probability(spoken):
    lexicon = Lexicon(
        {"على": [Form("عَلَى", 1, 1)], "علي": [Form("عَلَيَّ", 0.6, 1), Form("عَلِيٌّ", 0.4, 1)]}
    )
    units = GraphemeUnits()
    for words in (lexicon, ["من"]):  # in the LM, or sharing `<unk>`
        lm = bigram(np.random.default_rng(0), words)
        graph = decoding_graph(lexicon, units, lm, EVERY_FORM)
        lattice = decode(graph, spoken("علي", units), SearchSettings())
        assert set(lattice.forms.values()) == {"عَلَى", "عَلَيَّ"}
        assert np.exp(graph.labels["pronunciation"]) == pytest.approx(
            [1 if "على" in words else 0.5] * 2
        )


def test_case_endings_that_a_pause_drops_share_a_label():
    lexicon = Lexicon({"ولد": [Form("وَلَدُ", 0.7, 1), Form("وَلَدِ", 0.3, 1)]})
    lm = bigram(np.random.default_rng(0), lexicon)
    graph = decoding_graph(lexicon, PhoneUnits(0.2), lm, EVERY_FORM)
    assert sorted(np.exp(graph.labels["pronunciation"])) == pytest.approx([0.2, 0.24, 0.56])


def test_a_form_with_dagger_alif_is_the_vowelled_lms_word_without_it():
    lexicon = Lexicon({"هذا": [Form("هَٰذَا", 1, 1)]})
    lm = bigram(np.random.default_rng(0), ["هَذَا"])
    graph = decoding_graph(lexicon, PhoneUnits(0.2), lm, EVERY_FORM)
    [(word, form, _)] = graph.labels.tolist()
    assert graph.forms[form] == "هَٰذَا"
    assert word == model_word(lm, "هَٰذَا") == lm.word_ids["هَذَا"]


@pytest.mark.parametrize("frames", [0, 1, 500])
def test_silence_is_the_empty_sentence(graph, spoken, lm, frames):
    best = recognize(graph, np.repeat(spoken("لَ")[1:2], frames, axis=0))
    assert best.text == ""
    assert best.score == pytest.approx(WEIGHTS.lm * lm.score([]), abs=1e-4)


def test_the_search_recovers_after_an_unknown_word(graph, spoken):
    words = recognize(graph, spoken("لَنْ مُسْتَشْفَى لِ لَنْ")).text.split()
    assert (words[0], *words[-2:]) == ("لَنْ", "لِ", "لَنْ")


def test_a_rare_form_is_left_out_after_histories_but_still_found(graph, spoken, lm):
    smaller = decoding_graph(
        LEXICON, UNITS, lm, GraphSettings(min_form_probability=1.0, escape=False)
    )
    assert len(smaller.arcs) < len(graph.arcs)
    assert recognize(smaller, spoken("لَ لَ لَنْ لَ")).text == "لَ لَ لَنْ لَ"


def test_in_a_vowelled_lm_each_form_is_a_word(spoken):
    lm = bigram(np.random.default_rng(0), ["لَ", "لِ", "مِنْ"])
    graph = decoding_graph(LEXICON, UNITS, lm, GraphSettings(escape=False))
    best = recognize(graph, spoken("لَ مِنْ لَنْ"))
    arcs = best.arcs
    assert best.text == "لَ مِنْ لَنْ"
    assert [graph.words[word] for word in arcs["word"]] == ["لَ", "مِنْ", "<unk>"]
    assert arcs["pronunciation"] == pytest.approx([0, 0, log(1 / 3)])


def test_a_lexicon_that_the_units_cannot_spell_is_refused(lm):
    with pytest.raises(UserError, match="can spell no word"):
        decoding_graph(Lexicon({"12": [Form("12", 1, 1)]}), UNITS, lm, GraphSettings(escape=False))


def test_the_command_takes_folders_or_files(tmp_path, lm):
    LEXICON.write(tmp_path / "lexicon.tsv")
    UNITS.save(tmp_path / "units.json")
    lm.save(tmp_path / "first_pass")
    write_arpa(lm, tmp_path / "lm.arpa")
    graph = decoding_graph(LEXICON, UNITS, lm, GraphSettings())
    main(["make-graph", *[str(tmp_path)] * 3, str(tmp_path / "a")])
    main(
        ["make-graph", *(str(tmp_path / n) for n in ("lexicon.tsv", "lm.arpa", "units.json", "b"))]
    )
    assert np.array_equal(Graph.load(tmp_path / "a").arcs, graph.arcs)
    assert Graph.load(tmp_path / "b").arcs["weight"] == pytest.approx(
        graph.arcs["weight"], abs=1e-4
    )
