from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

from nutq.search.gapped import UNPAIRED, Scores, _longest_rise, anchors, band_around, best_runs

NO_ANCHORS = np.zeros((0, 2), int)


def total(runs, scores):
    """Only a run that reaches a corner of the table has no edge there."""
    corners = (0, 0), (len(scores.insert), len(scores.token_edge) - 1)
    places = [p for s, e, t, u, _ in runs.tolist() for p in ((s, t), (e, u)) if p not in corners]
    return runs["score"].sum() + sum(scores.sound_edge[s] + scores.token_edge[t] for s, t in places)


def brute_force(tokens, scores):
    """Every choice of runs, each scored by a plain edit alignment."""
    last = len(scores.insert), len(tokens)

    @cache
    def edit(s, end, t, stop):
        options = []
        if s < end:
            options.append(scores.insert[s] + edit(s + 1, end, t, stop))
        if t < stop:
            options.append(scores.delete[tokens[t]] + edit(s, end, t + 1, stop))
        if s < end and t < stop:
            options.append(scores.pair[s, tokens[t]] + edit(s + 1, end, t + 1, stop))
        return max(options, default=0.0)

    def edge(s, t):
        return 0.0 if (s, t) in ((0, 0), last) else scores.sound_edge[s] + scores.token_edge[t]

    def later(s, t):
        return [(e, u) for e in range(s, last[0] + 1) for u in range(t, last[1] + 1)][1:]

    @cache
    def best(s, t):
        runs = (edge(s, t) + edit(s, e, t, u) + edge(e, u) + best(e, u) for e, u in later(s, t))
        return max([0.0, *runs, *(best(*place) for place in later(s, t))])

    return best(0, 0)


@pytest.mark.parametrize("seed", range(40))
def test_the_runs_are_the_best_of_all(seed):
    draw = np.random.default_rng(seed)
    sounds, tokens = draw.integers(0, 9), draw.integers(0, 3, draw.integers(1, 9))
    scores = Scores(
        draw.normal(0, 3, (sounds, 3)).astype(np.float32),
        -draw.uniform(0.5, 3, sounds),
        -draw.uniform(0.5, 3, 3),
        -draw.uniform(0.1, 2, sounds + 1),
        np.where(draw.random(len(tokens) + 1) < 0.7, 0, -np.inf),
    )
    runs, paired = best_runs(tokens, scores, band_around(NO_ANCHORS, sounds, len(tokens)))
    assert total(runs, scores) == pytest.approx(brute_force(tokens, scores), abs=1e-4)
    assert (np.diff(paired[paired != UNPAIRED]) > 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_longest_rise(seed):
    values = np.random.default_rng(seed).integers(0, 8, 10).tolist()
    rises = [
        own
        for size in range(1, 9)
        for own in combinations(range(10), size)
        if all(values[a] < values[b] for a, b in pairwise(own))
    ]
    assert tuple(found := _longest_rise(values)) in rises
    assert len(found) == len(rises[-1])


def test_the_band_is_narrow_and_holds_the_true_path_across_long_gaps():
    draw = np.random.default_rng(0)
    written = draw.integers(1, 29, 30_000)
    said = np.r_[3000:9000, 20_000:26_000]
    heard = np.where(draw.random(len(said)) < 0.3, draw.integers(1, 29, len(said)), written[said])
    heard = np.concatenate([draw.integers(1, 29, 5000), heard])
    low, high = band_around(anchors(heard, written), len(heard), len(written))
    assert ((low[5000:-1] <= said) & (said <= high[5000:-1])).mean() > 0.995
    assert (high - low).mean() < 700
    assert (low[1:] <= high[:-1]).all()
