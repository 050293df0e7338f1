"""k2 runs for real in the environment of utils/setup_k2.sh; Kaldi's programs must be on PATH."""

import os
import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.errors import UserError
from nutq.graphs.decoding import decoding_graph
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import LetterUnits
from nutq.lm.estimation import estimate
from nutq.lm.model import BOS, EOS, SPECIAL_WORDS
from nutq.lm.pruning import prune
from nutq.search import choice, engines
from nutq.search.decoder import decode, search
from nutq.search.engines import K2Engine, NumbaEngine, choose_engine
from nutq.search.graph import ARC, EPSILON, ESCAPED, LABEL, NO_LABEL, Graph, Symbols, index_arcs
from nutq.search.rescoring import rescore
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.text import strip_marks

ROOT = Path(__file__).parents[2]
UNITS = LetterUnits()
WEIGHTS = Weights(lm=0.7, pronunciation=0.7, word=0.3)
WIDE = SearchSettings(
    beam=60, unit_beam=np.inf, max_active=10_000, max_arcs_per_frame=10_000, weights=WEIGHTS
)
FORMS = {"كَتَبَ": 0.7, "كُتُبٌ": 0.3, "لَنْ": 1, "نَالَ": 1, "لَا": 1, "مَكْتَبٌ": 1, "عَلَى": 0.9, "عَلِى": 0.1}
LEXICON = Lexicon(
    {
        word: [Form(form, share, 1) for form, share in FORMS.items() if strip_marks(form) == word]
        for word in map(strip_marks, FORMS)
    }
)


def peer(name):
    return SimpleNamespace(**runpy.run_path(ROOT / f"benchmarks/peers/{name}.py"))


@pytest.fixture(scope="module")
def k2_engine():
    python = Path(os.environ.get("NUTQ_K2_PYTHON", ROOT / ".venv-k2/bin/python"))
    if not python.exists():
        pytest.skip(f"no {python}; run utils/setup_k2.sh")
    nothing = np.array([(0, 1, -1)], [(name, "i4") for name in ("source", "target", "unit")])
    module = ROOT / "lib/nutq/search/k2_engine.py"
    remote = peer("remote").Remote(python, module, "K2Search", nothing, np.zeros(1), "cpu")
    yield lambda graph: K2Engine(graph, lambda arcs, scores: remote.renew(arcs, scores, "cpu"))
    remote.close()


@pytest.fixture(scope="module")
def kaldi():
    if not (program := shutil.which("latgen-faster-mapped")):
        pytest.skip("Kaldi is not on PATH; see docs/engines.md")
    module = peer("kaldi")
    return SimpleNamespace(
        open=lambda *arguments: module.Kaldi(Path(program).parent, *arguments),
        wide=module.Beams(60, 12, 10_000, 200),
    )


@pytest.fixture(scope="module")
def full():
    text = np.random.default_rng(0).geometric(0.4, (60, 4)) % len(LEXICON) + len(SPECIAL_WORDS)
    tokens = np.pad(text, ((0, 0), (1, 1)), constant_values=((0, 0), (BOS, EOS)))
    return estimate(tokens.ravel().astype("i4"), [*SPECIAL_WORDS, *LEXICON], 4, "kneser_ney").model


@pytest.fixture(scope="module")
def graph(full):
    return decoding_graph(LEXICON, UNITS, prune(full, 30, 3), GraphSettings())


def utterances(count, words=(*FORMS, "سَكَنَ", "مُلْكٌ")):
    """Noisy posteriors of sentences with no word, or up to four."""
    rng = np.random.default_rng(count)
    for index in range(count):
        forms = rng.choice(words, index % 5)
        said = [unit for form in forms for unit in (UNITS.boundary, *UNITS.spell(form)[0][0])]
        path = np.array([(unit, rng.choice([unit, UNITS.blank])) for unit in said[1:]], int).ravel()
        logits = 2 * rng.normal(size=(len(path), len(UNITS.symbols)))
        logits[np.arange(len(path)), path] += 10
        yield log_softmax(logits, axis=1).astype(np.float32)


def random_graph(rng, blank, states=6, size=24):
    """Any arc may end a word, and any state may have an epsilon."""
    arcs = np.zeros(size + states - 1, ARC)
    sources = np.concatenate([rng.integers(states, size=size), np.arange(states - 1)])
    arcs["unit"] = (blank + rng.integers(1, 4, len(arcs))) % 4
    arcs["target"], arcs["weight"] = rng.integers(states, size=len(arcs)), -rng.random(len(arcs))
    arcs["label"] = rng.integers(-4, 4, len(arcs)).clip(NO_LABEL)
    arcs[size:] = [
        (EPSILON, rng.integers(state + 1, states), -rng.random(), NO_LABEL)
        for state in range(states - 1)
    ]
    kept = (arcs["unit"] != EPSILON) | (rng.random(len(arcs)) < 0.5)
    finals = np.where(rng.random(states - 1) < 0.5, -rng.random(states - 1), -np.inf)
    labels = np.array([(word, word, -rng.random()) for word in range(4)], LABEL)
    names, indexed = Symbols.pack("أبتث"), index_arcs(sources[kept], arcs[kept], states)
    return Graph(*indexed, finals.astype("f4"), labels, 4, blank, (blank + 1) % 4, names, names)


def assert_same_path(ours, theirs):
    assert theirs.text == ours.text
    assert theirs.score == pytest.approx(ours.score, abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_k2_finds_the_best_score_in_random_graphs(k2_engine, seed):
    rng = np.random.default_rng(seed)
    graph = random_graph(rng, blank=seed % 4)
    batch = [log_softmax(2 * rng.normal(size=(n, 4)), axis=1).astype("f4") for n in (3, 0, 12, 1)]
    settings = replace(WIDE, beam=np.inf, unit_beam=(np.inf, 4)[seed % 2])
    for log_probs, lattice in zip(batch, k2_engine(graph).search(batch, settings), strict=True):
        expected, complete = search(graph, log_probs, settings)
        assert (lattice is not None) == complete
        if complete:
            score = expected.best_path(WEIGHTS).score
            assert lattice.best_path(WEIGHTS).score == pytest.approx(score, abs=1e-4)


def test_k2_gives_the_same_words_times_and_scores(k2_engine, graph, full):
    batch, escaped = list(utterances(20)), 0
    for log_probs, theirs in zip(batch, k2_engine(graph).search(batch, WIDE), strict=True):
        ours = decode(graph, log_probs, WIDE)
        expected, found = (lattice.best_path(WEIGHTS) for lattice in (ours, theirs))
        assert_same_path(expected, found)
        for field in ("word", "start", "end", "frame", "acoustic", "pronunciation"):
            assert found.arcs[field] == pytest.approx(expected.arcs[field], abs=1e-3)
        assert_same_path(*(rescore(each, full, WIDE).best_path(WEIGHTS) for each in (ours, theirs)))
        assert theirs.posteriors(WEIGHTS)[1] == pytest.approx(ours.posteriors(WEIGHTS)[1], abs=0.05)
        escaped += (found.arcs["form"] <= ESCAPED).sum()
    assert escaped


def test_batches_and_new_weights_change_nothing(k2_engine, graph, monkeypatch):
    monkeypatch.setattr(engines, "_BATCH_FRAMES", 60)
    engine = k2_engine(graph)
    for weights in (WEIGHTS, Weights(1.2, 1.2, -2)):
        settings = replace(WIDE, weights=weights, lattice_beam=0)
        both = (each.decode(utterances(7), settings) for each in (NumbaEngine(graph), engine))
        for ours, theirs in zip(*both, strict=True):
            assert_same_path(ours.best_path(weights), theirs.best_path(weights))
    assert list(engine.decode([], WIDE)) == []


def test_k2_gives_a_result_for_flat_posteriors_and_for_a_word_cut_short(k2_engine, full):
    graph = decoding_graph(LEXICON, UNITS, full, GraphSettings(escape=False))
    flat = np.full((200, len(UNITS.symbols)), -np.log(len(UNITS.symbols)), np.float32)
    said = [*UNITS.spell("لَنْ")[0][0], UNITS.boundary, *UNITS.spell("مَكْتَبٌ")[0][0][:3]]
    cut = np.where(np.eye(len(UNITS.symbols))[said], 0, -50).astype(np.float32)
    settings = SearchSettings(max_arcs_per_frame=3)
    dense, partial = k2_engine(graph).decode([flat, cut], settings)
    assert len(dense.arcs) <= 4 * 202
    assert dense.best_path(WEIGHTS).acoustic == pytest.approx(flat[:, 0].sum(), rel=1e-4)
    assert partial.best_path(WEIGHTS).text == "لَنْ"


def test_kaldi_finds_the_same_best_paths(kaldi, graph, tmp_path):
    batch, peer = list(utterances(20)), kaldi.open(tmp_path, graph, WEIGHTS)
    peer.write_posteriors("said", batch)
    peer.decode("said", WEIGHTS, kaldi.wide)
    found = peer.best_paths("said", WEIGHTS)
    for index, log_probs in enumerate(batch):
        ours = decode(graph, log_probs, WIDE).best_path(WEIGHTS)
        assert found[index] == (ours.arcs["word"].tolist(), pytest.approx(ours.score, abs=1e-2))


def test_kaldi_rescores_to_the_same_words(kaldi, full, tmp_path):
    first_pass = prune(full, 10, 2)
    graph = decoding_graph(LEXICON, UNITS, first_pass, GraphSettings(0, escape=False))
    rng, batch = np.random.default_rng(0), []
    rivals = [[*UNITS.spell(form)[0][0], UNITS.boundary] for form in ("نَالَ", "عَلَى")]
    either = np.tile(np.eye(len(UNITS.symbols))[rivals].max(axis=0), (4, 1))
    for _ in range(20):
        batch.append(np.where(either, 0.5 * rng.normal(size=either.shape), -50).astype("f4"))
    weights, peer = Weights(2.0, 0.5, 1.0), kaldi.open(tmp_path, graph, WEIGHTS)
    settings = replace(WIDE, lattice_beam=25)
    sharp = SimpleNamespace(**vars(weights) | {"scale": 50})  # so that MBR takes the best path
    peer.convert_models(first_pass, full)
    peer.write_posteriors("said", batch)
    peer.decode("said", WEIGHTS, replace(kaldi.wide, lattice_beam=25))
    peer.remove_first_pass_model("said")
    peer.rescore("said", sharp)
    found, changed = peer.consensus("said", sharp), 0
    for index, log_probs in enumerate(batch):
        lattice = decode(graph, log_probs, settings)
        rescored = rescore(lattice, full, replace(settings, weights=weights)).best_path(weights)
        assert found[index] == rescored.arcs["word"].tolist()
        changed += rescored.text != lattice.best_path(weights).text
    assert changed


@pytest.mark.parametrize("gpu", [False, True])
@pytest.mark.parametrize("name", ["auto", "numba", "k2"])
def test_the_engine_follows_the_device_unless_it_is_named(name, gpu, graph, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpu)
    monkeypatch.setitem(sys.modules, "k2", None)
    monkeypatch.delitem(sys.modules, "nutq.search.k2_engine", raising=False)
    if name == "k2":
        with pytest.raises(UserError, match="k2 does not load"):
            choose_engine(graph, name)
    else:
        assert isinstance(choose_engine(graph, name), NumbaEngine)

    monkeypatch.setattr(choice, "find_spec", lambda name: True)
    monkeypatch.setitem(sys.modules, "k2", ModuleType("k2"))
    wanted = K2Engine if name == "k2" or (name == "auto" and gpu) else NumbaEngine
    assert isinstance(choose_engine(graph, name), wanted)
    sys.modules.pop("nutq.search.k2_engine", None)
