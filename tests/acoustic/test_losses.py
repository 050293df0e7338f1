import os
import pickle
import subprocess
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from nutq.acoustic.losses import GraphLoss, loss_engine
from nutq.acoustic.targets import target_words
from nutq.graphs.bigram import any_units, estimate_bigram, with_bigram
from nutq.graphs.vowelling import GivenWord, vowelling_graph
from nutq.lexicon.units import LetterUnits, Units
from nutq.search.hlg import expand
from nutq.text import MARKS, join_marks, normalize

ROOT = Path(__file__).parents[2]
UNITS = LetterUnits()
LOSS = GraphLoss(UNITS, loss_engine("numba"))
K2_SERVER = """
import pickle, runpy, sys, torch
occupancies = runpy.run_path(sys.argv[1])["occupancies"]
while sys.stdin.buffer.peek():
    graphs, scores, frames = pickle.load(sys.stdin.buffer)
    with torch.no_grad():
        found = occupancies(graphs, torch.from_numpy(scores), frames)
    pickle.dump([part.tolist() for part in found], sys.stdout.buffer)
    sys.stdout.buffer.flush()
"""


class TwoLetters(Units):
    """Few enough units to list every path."""

    writes_marks = False

    def __init__(self):
        super().__init__("بت")

    def _spell_arabic(self, form):
        return [(tuple(map(self.symbols.index, form)), 1.0)]

    def _read_word(self, ids):
        return "".join(self.symbols[unit] for unit in ids)


@pytest.fixture(scope="module")
def k2_loss():
    python = Path(os.environ.get("NUTQ_K2_PYTHON", ROOT / ".venv-k2/bin/python"))
    if not python.exists():
        pytest.skip(f"no {python}; run utils/setup_k2.sh")
    command = [python, "-I", "-c", K2_SERVER, ROOT / "lib/nutq/search/k2_engine.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def engine(graphs, scores, frames):
            pickle.dump((graphs, scores.numpy(), frames), server.stdin, protocol=4)
            server.stdin.flush()
            return tuple(map(torch.tensor, pickle.load(server.stdout)))

        yield GraphLoss(UNITS, engine)


def random_logits(*shape, units=UNITS, dtype=torch.double):
    torch.manual_seed(0)
    return (2 * torch.randn(*shape, len(units.symbols), dtype=dtype)).requires_grad_()


def graph_of(text, vowelling="full", units=UNITS):
    return vowelling_graph(target_words(normalize(text), vowelling, units, None), units, exact=True)


def spell(text, units=UNITS):
    return [
        unit
        for word in normalize(text).split()
        for unit in (units.boundary, *units.spell(word)[0][0])
    ][1:]


def torch_ctc(log_probs, ids):
    return functional.ctc_loss(
        log_probs, torch.tensor(ids), [len(log_probs)], [len(ids)], reduction="sum"
    )


def collapsed(path):
    return [unit for unit, _ in groupby(path) if unit != UNITS.blank]


def assert_same(loss, expected, logits, tolerance=1e-5):
    """In value, and in the gradient at the logits."""
    torch.testing.assert_close(loss, expected, atol=tolerance, rtol=1e-5)
    gradients = (
        torch.autograd.grad(value, logits, retain_graph=True) for value in (loss, expected)
    )
    torch.testing.assert_close(*gradients, atol=tolerance, rtol=0)


def test_a_single_path_equals_torchs_ctc():
    texts, frames = ["قَالَ لَهُ", "لِلَّهِ الْمُلْكُ", "اللَّهُ"], [12, 60, 30]
    logits = random_logits(3, 60)
    log_probs = logits.log_softmax(2)
    expected = sum(torch_ctc(log_probs[i, : frames[i]], spell(texts[i])) for i in range(3))
    assert_same(LOSS.ctc(log_probs, frames, [expand(graph_of(t)) for t in texts]), expected, logits)


def test_a_bare_transcript_sums_over_its_weighted_vowellings():
    weights = np.log(np.random.default_rng(0).dirichlet(np.ones(len(MARKS)), 2))
    graph = vowelling_graph(
        [GivenWord("لل", weights), GivenWord("لا", forms={"لَا": 0})], UNITS, True
    )
    log_probs = (logits := random_logits(1, 12)).log_softmax(2)
    paths = [
        weights[[0, 1], marks].sum()
        - torch_ctc(log_probs[0], spell(join_marks("لل", marks) + " لَا"))
        for marks in product(range(len(MARKS)), repeat=2)
    ]
    assert_same(
        LOSS.ctc(log_probs, [12], [expand(graph)]), -torch.stack(paths).logsumexp(0), logits
    )


def test_a_partly_vowelled_transcript_keeps_its_marks():
    log_probs = (logits := random_logits(1, 10)).log_softmax(2)
    paths = torch.stack([-torch_ctc(log_probs[0], spell(f"كَت{mark}بَ")) for mark in MARKS[1:]])
    loss = LOSS.ctc(log_probs, [10], [expand(graph_of("كَتبَ", "partial"))])
    assert_same(loss, np.log(len(paths)) - paths.logsumexp(0), logits)


@pytest.mark.parametrize("text", ["ب 12", "12 ب", "12 ok ب"])
def test_a_wildcard_equals_brute_force(text):
    units = TwoLetters()
    log_probs = (logits := random_logits(1, 5, units=units)).log_softmax(2)
    word, direction = [*spell("ب", units), units.boundary], 1 if text[0] == "ب" else -1
    paths = [
        p
        for p in product(range(len(units.symbols)), repeat=5)
        if collapsed(p)[::direction][:2] == word
    ]
    expected = -log_probs[0, range(5), torch.tensor(paths)].sum(1).logsumexp(0)
    graphs = [expand(graph_of(text, units=units))]
    assert_same(GraphLoss(units, LOSS.engine).ctc(log_probs, [5], graphs), expected, logits)


def test_a_wildcards_speech_teaches_nothing():
    before, after = spell("قَالَ"), spell("لَهُ")
    logits = random_logits(1, 32)
    with torch.no_grad():
        logits[0, range(6), [*before, UNITS.boundary]] += 20
        logits[0, range(27, 32), [UNITS.boundary, *after]] += 20
    loss = LOSS.ctc(logits.log_softmax(2), [32], [expand(graph_of("قَالَ 1990 لَهُ"))])
    assert loss.item() == pytest.approx(0, abs=1e-3)
    assert torch.autograd.grad(loss, logits)[0][0, 6:27].abs().max() < 1e-4


@pytest.mark.parametrize("boost", [0.0, 0.5, 2.0])
def test_boosted_mmi_equals_brute_force(boost):
    units = TwoLetters()
    size, frames = len(units.symbols), [5, 4]
    bigram = estimate_bigram([spell(text, units) for text in ("بت ب", "تت", "ب")], units)
    choices = [{"بت": np.log(0.3), "بب": np.log(0.7)}, {"ت": 0.0}]
    log_probs = (logits := random_logits(2, 5, units=units)).log_softmax(2)
    expected = 0
    for row, forms in enumerate(choices):
        paths = list(product(range(size), repeat=frames[row]))
        said = list(map(collapsed, paths))
        prior = {tuple(spell(form, units)): weight for form, weight in forms.items()}
        taken = functional.one_hot(torch.tensor(paths)).double()
        scores = (taken * log_probs[row, : frames[row]]).sum((1, 2))
        scores = scores + torch.tensor([bigram[[0, *ids], [*ids, 0]].sum() for ids in said])
        right = scores + torch.tensor([prior.get(tuple(ids), -np.inf) for ids in said])
        occupancies = (right.softmax(0).detach()[:, None, None] * taken).sum(0)
        rivals = scores - boost * (taken * occupancies).sum((1, 2))
        expected += rivals.logsumexp(0) - right.logsumexp(0)
    graphs = (vowelling_graph([GivenWord("", forms=forms)], units, True) for forms in choices)
    numerators = [expand(with_bigram(graph, bigram)) for graph in graphs]
    denominator = expand(with_bigram(any_units(units), bigram))
    loss = GraphLoss(units, LOSS.engine).mmi(log_probs, frames, numerators, denominator, boost)
    assert_same(loss, expected, logits)


def criterion(loss, name, log_probs, frames, texts):
    graphs = [graph_of(text, "none") for text in texts]
    if name == "ctc":
        return loss.ctc(log_probs, frames, list(map(expand, graphs)))
    bigram = estimate_bigram([spell("قَالَ لَهُ")], UNITS)
    numerators = [expand(with_bigram(graph, bigram)) for graph in graphs]
    return loss.mmi(
        log_probs, frames, numerators, expand(with_bigram(any_units(UNITS), bigram)), 0.5
    )


@pytest.mark.parametrize("name", ["ctc", "mmi"])
def test_k2_agrees(k2_loss, name):
    texts = ["قَالَ لَهُ", "إنما الأعمال بالنيات وإنما لكل امرئ ما نوى", "لا يتسع له", "كَتب"]
    texts[-1] += " 12 درسا" * (name == "ctc")
    log_probs = (logits := random_logits(4, 120, dtype=torch.float)).log_softmax(2)
    both = (criterion(loss, name, log_probs, [20, 120, 3, 40], texts) for loss in (LOSS, k2_loss))
    assert_same(*both, logits, tolerance=1e-3)


@pytest.mark.parametrize("name", ["ctc", "mmi"])
@pytest.mark.parametrize("engine", ["numba", "k2"])
def test_an_utterance_that_cannot_fit_adds_nothing(request, engine, name):
    loss = LOSS if engine == "numba" else request.getfixturevalue("k2_loss")
    log_probs = (logits := random_logits(2, 8, dtype=torch.float)).log_softmax(2)
    alone = criterion(loss, name, log_probs[1:], [8], ["كتب"])
    assert_same(criterion(loss, name, log_probs, [2, 8], ["كتب"] * 2), alone, logits)
    assert_same(criterion(loss, name, log_probs, [2, 1], ["كتب"] * 2), 0 * alone, logits)


@pytest.mark.parametrize("name", ["ctc", "mmi"])
def test_a_model_that_has_diverged_does_not_get_a_loss_of_zero(name):
    log_probs = torch.full((1, 8, len(UNITS.symbols)), torch.nan)
    assert criterion(LOSS, name, log_probs, [8], ["كتب"]).isnan()
