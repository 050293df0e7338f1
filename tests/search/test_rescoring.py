from dataclasses import replace

import numpy as np
import pytest

from nutq.lm.model import SPECIAL_WORDS, Level, NgramModel
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice
from nutq.search.rescoring import rescore
from nutq.settings.search import SearchSettings, Weights

WORDS = ["c", "unknown", "a", "b"]
FORMS = {form: WORDS[form // 2] + "َ" * (form % 2) for form in range(2 * len(WORDS))}
WEIGHTS = Weights(0.7, 0.4, 0.2)
WIDE = SearchSettings(
    lattice_beam=1e3, max_arcs_per_frame=10**6, max_histories=999, weights=WEIGHTS
)


def random_lm(rng, order):
    words = [*SPECIAL_WORDS, "a", "b", "c"]
    size = len(words)
    levels = [Level(np.zeros(size, int), np.arange(size), -3 * rng.random(size))]
    for _ in range(order - 1):
        history, word = np.nonzero(rng.random((len(levels[-1].word), size)) < 0.6)
        levels.append(Level(history, word, -3 * rng.random(len(word))))
    backoffs = [-rng.random(len(level.word)) for level in levels]
    return NgramModel.from_levels(words, levels, backoffs)


def random_lattice(rng, nodes=6):
    """Each node has a frame of its own. Word w has the forms 2w and 2w + 1."""
    rows = []
    for target in range(1, nodes):
        for source in range(max(0, target - 2), target):
            for form in rng.choice(2 * len(WORDS), 2, replace=False):
                rows.append((source, target, target, form // 2, form, 0, 0, *-3 * rng.random(3)))
    rows.append((nodes - 1, nodes, nodes, SENTENCE_END, SENTENCE_END, 0, 0, -1, -1, 0))
    return Lattice(np.array(rows, LATTICE_ARC), FORMS)


def paths(lattice):
    """Each path's (frame, form) pairs, and its acoustic, LM and pronunciation scores."""
    reaching = {0: [((), np.zeros(3))]}
    for source, target, frame, _, form, _, _, *scores in lattice.arcs.tolist():
        reaching.setdefault(target, []).extend(
            ((*steps, (frame, form)), total + scores) for steps, total in reaching[source]
        )
    return sorted(reaching[max(reaching)], key=lambda path: path[0])


def exact(lm, steps):
    return lm.score(WORDS[form // 2] for _, form in steps[:-1])


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_every_path_keeps_its_other_scores_and_gets_the_models(order):
    rng = np.random.default_rng(order)
    lm, lattice = random_lm(rng, order), random_lattice(rng)
    rescored = rescore(lattice, lm, WIDE)
    totals = []
    for (steps, old), (same, new) in zip(paths(lattice), paths(rescored), strict=True):
        assert steps == same
        assert new == pytest.approx([old[0], exact(lm, steps), old[2]], abs=1e-4)
        totals.append(new @ [1, WEIGHTS.lm, WEIGHTS.pronunciation] + WEIGHTS.word * len(steps[1:]))
    narrow = rescore(lattice, lm, replace(WIDE, lattice_beam=0.5))
    assert narrow.best_path(WEIGHTS).score == pytest.approx(max(totals), abs=1e-4)
    assert len(narrow.arcs) < len(rescored.arcs)


def test_a_limit_on_histories_drops_paths_but_keeps_scores_exact():
    rng = np.random.default_rng(0)
    lm, lattice = random_lm(rng, 4), random_lattice(rng)
    rescored = rescore(lattice, lm, replace(WIDE, max_histories=2))
    assert rescored.arcs["target"].max() <= 2 * lattice.arcs["target"].max()
    for steps, scores in paths(rescored):
        assert scores[1] == pytest.approx(exact(lm, steps), abs=1e-4)


def test_a_word_found_both_directly_and_by_backing_off_has_one_path():
    rows = [
        (0, 1, 5, 2, 4, 0, 4, -1, -1, 0),
        (0, 2, 5, 2, 4, 0, 4, -1, -2, 0),
        (1, 3, 9, 3, 6, 6, 8, -2, -1, 0),
        (2, 3, 9, 3, 6, 6, 8, -2, -3, 0),
        (3, 4, 10, SENTENCE_END, SENTENCE_END, 8, 8, 0, -1, 0),
    ]
    lm = random_lm(np.random.default_rng(0), 3)
    [(_, scores)] = paths(rescore(Lattice(np.array(rows, LATTICE_ARC), FORMS), lm, WIDE))
    assert scores == pytest.approx([-3, lm.score(["a", "b"]), 0], abs=1e-4)
