from dataclasses import replace
from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.errors import UserError
from nutq.search import decoder
from nutq.search.decoder import decode, penalize_blank, search
from nutq.search.graph import ARC, EPSILON, LABEL, NO_LABEL, Graph, Symbols, index_arcs
from nutq.search.lattice import SENTENCE_END
from nutq.search.lattice_files import load_lattices, save_lattices
from nutq.settings.search import SearchSettings, Weights

BLANK, BOUNDARY, UNITS = 0, 1, 4
WEIGHTS = Weights(lm=0.7, pronunciation=0.7, word=0.3)
WIDE = SearchSettings(np.inf, np.inf, 1000, 1e3, 10**6, weights=WEIGHTS)


def random_graph(rng, states=5, arcs=16, words=4):
    rows = [
        (
            rng.integers(states),
            (rng.integers(1, UNITS), rng.integers(states), rng.normal(-1), word),
        )
        for word in rng.integers(-words, words, arcs).clip(NO_LABEL)
    ]
    rows += [
        (state, (EPSILON, rng.integers(state + 1, states), rng.normal(-1), NO_LABEL))
        for state in range(states - 1)
        if rng.random() < 0.5
    ]
    sources, table = np.array([row[0] for row in rows]), np.array([row[1] for row in rows], ARC)
    finals = np.where(rng.random(states - 1) < 0.7, rng.normal(size=states - 1), -np.inf)
    labels = np.array([(word, word, -rng.random()) for word in range(words)], LABEL)
    names = Symbols.pack("أبتث")
    return Graph(
        *index_arcs(sources, table, states), finals, labels, UNITS, BLANK, BOUNDARY, names, names
    )


def random_posteriors(rng, frames, peak=2.0):
    return log_softmax(peak * rng.normal(size=(frames, UNITS)), axis=1).astype(np.float32)


def readings(graph, units, state=0):
    """The words and weight of each path of the graph that spells `units`."""
    if not units and state < len(graph.finals) and graph.finals[state] > -np.inf:
        yield (), graph.finals[state]
    for unit, target, weight, label in graph.arcs[graph.offsets[state] : graph.offsets[state + 1]]:
        if unit == EPSILON or (units and unit == units[0]):
            for words, rest in readings(graph, units if unit == EPSILON else units[1:], target):
                yield (words if label == NO_LABEL else (label, *words)), weight + rest


def brute_force(graph, log_probs):
    """The best score of each word sequence, over every alignment."""
    acoustic = {}
    for path in product(*[range(UNITS)] * len(log_probs), (BLANK, BOUNDARY)):
        units = tuple(unit for unit, _ in groupby(path) if unit != BLANK)
        score = sum(row[unit] for row, unit in zip(log_probs.tolist(), path, strict=False))
        acoustic[units] = max(acoustic.get(units, -np.inf), score)
    best = {}
    for units, score in acoustic.items():
        for words, weight in readings(graph, units):
            total = score + WEIGHTS.lm * weight + WEIGHTS.word * len(words)
            best[words] = max(best.get(words, -np.inf), total)
    return best


def paths(lattice):
    """The words and score of every path."""
    reaching = {0: [((), 0.0)]}
    for arc in lattice.arcs:
        is_word = arc["word"] != SENTENCE_END
        score = arc["acoustic"] + WEIGHTS.lm * (arc["lm"] + arc["pronunciation"])
        reaching.setdefault(arc["target"], []).extend(
            (words + (arc["word"],) * int(is_word), total + score + WEIGHTS.word * is_word)
            for words, total in reaching[arc["source"]]
        )
    return reaching[max(reaching)]


@pytest.mark.parametrize("seed", range(40))
def test_best_path_equals_brute_force_and_no_path_is_invented(seed):
    rng = np.random.default_rng(seed)
    graph, log_probs = random_graph(rng), random_posteriors(rng, seed % 5)
    expected = brute_force(graph, log_probs)
    lattice, complete = search(graph, log_probs, WIDE)
    assert complete == bool(expected)
    if complete:
        best = lattice.best_path(WEIGHTS)
        assert best.score == pytest.approx(max(expected.values()), abs=1e-4)
        assert best.score == pytest.approx(expected[tuple(best.arcs["word"])], abs=1e-4)
        assert all(score <= expected[words] + 1e-4 for words, score in paths(lattice))


@pytest.mark.parametrize("seed", range(10))
def test_pruning_keeps_just_the_arcs_of_paths_within_the_beam(seed):
    rng = np.random.default_rng(seed)
    lattice = decode(random_graph(rng), random_posteriors(rng, 4), WIDE)
    floor = lattice.best_path(WEIGHTS).score - 2
    pruned = lattice.pruned(replace(WIDE, lattice_beam=2))
    close = sorted(path for path in paths(lattice) if path[1] > floor)
    assert sorted(path for path in paths(pruned) if path[1] > floor) == close
    only_best = lattice.pruned(replace(WIDE, lattice_beam=0))
    assert paths(only_best) == [max(close, key=lambda path: path[1])]


@pytest.mark.parametrize("seed", range(10))
def test_pruning_during_the_search_changes_nothing(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    graph, log_probs = random_graph(rng), random_posteriors(rng, 300)
    settings = replace(WIDE, lattice_beam=3)
    whole = decode(graph, log_probs, settings)
    monkeypatch.setattr(decoder, "_ARCS_BETWEEN_PRUNINGS", 1)
    assert np.array_equal(decode(graph, log_probs, settings).arcs, whole.arcs)


@pytest.mark.parametrize("seed", range(10))
def test_skipping_blank_frames_equals_striking_out_dead_units(seed):
    rng = np.random.default_rng(seed)
    graph, log_probs = random_graph(rng, arcs=30), random_posteriors(rng, 80, peak=1.0)
    log_probs[rng.random(80) < 0.7, 1:] -= 20
    dead = log_probs <= log_probs.max(axis=1, keepdims=True) - 10
    fast = decode(graph, log_probs, replace(WIDE, unit_beam=10)).best_path(WEIGHTS)
    slow = decode(graph, np.where(dead, -np.inf, log_probs), WIDE).best_path(WEIGHTS)
    assert fast.score == pytest.approx(slow.score, abs=1e-3)


def test_a_blank_penalty_gives_posteriors_again():
    log_probs = random_posteriors(np.random.default_rng(0), 50, peak=6.0)
    expected = log_softmax(log_probs - [2.5, 0, 0, 0], axis=1)
    assert penalize_blank(log_probs, BLANK, 2.5) == pytest.approx(expected, abs=1e-4)


def test_flat_posteriors_give_a_bounded_lattice():
    graph = random_graph(np.random.default_rng(0), states=300, arcs=6000)
    settings = SearchSettings(max_active=100, max_arcs_per_frame=3)
    lattice = decode(graph, np.full((2000, UNITS), -np.log(UNITS), np.float32), settings)
    assert len(lattice.arcs) <= 4 * 2002
    assert lattice.best_path(WEIGHTS).acoustic == pytest.approx(-2000 * np.log(UNITS), rel=1e-5)


def test_posteriors_that_do_not_suit_the_graph_are_refused():
    graph = random_graph(np.random.default_rng(0))
    with pytest.raises(UserError, match="made for 4 units"):
        decode(graph, np.zeros((3, 5), np.float32), WIDE)
    with pytest.raises(UserError, match="NaN"):
        decode(graph, np.full((3, UNITS), np.nan, np.float32), WIDE)


def test_graphs_and_lattices_come_back_from_their_files(tmp_path):
    rng = np.random.default_rng(3)
    graph, log_probs = random_graph(rng), random_posteriors(rng, 30)
    graph.save(tmp_path / "graph")
    loaded = Graph.load(tmp_path / "graph")
    assert list(map(loaded.forms.__getitem__, range(len(loaded.forms)))) == list("أبتث")
    lattices = {
        "../آية 1": decode(loaded, log_probs, WIDE),
        "2": decode(loaded, log_probs[:0], WIDE),
    }
    save_lattices(tmp_path / "lattices", lattices)
    back = load_lattices(tmp_path / "lattices")
    assert list(back) == list(lattices)
    assert np.array_equal(back["../آية 1"].arcs, decode(graph, log_probs, WIDE).arcs)
    assert np.array_equal(back["2"].arcs, lattices["2"].arcs)
    assert back["../آية 1"].forms == lattices["../آية 1"].forms
    (tmp_path / "graph/arcs.npy").write_bytes(b"")
    with pytest.raises(UserError, match=r"arcs\.npy: missing or damaged"):
        Graph.load(tmp_path / "graph")
