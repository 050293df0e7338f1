from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal, multivariate_t

from nutq.partition import gaussians
from nutq.partition.features import CELL_FRAMES, CEPSTRA
from nutq.partition.gaussians import Background, resegment


def moments_of(frames):
    rows = np.concatenate([np.ones((*frames.shape[:-1], 1)), frames], axis=-1)
    return rows.mT @ rows


def voices(order, cells):
    """Moments (len(order), cells, ...) of voices that differ in mean and in scale."""
    draw = np.random.default_rng(0)
    means, scales = draw.normal(size=(5, 1, 1, CEPSTRA)), draw.uniform(1, 2, (5, 1, 1, CEPSTRA))
    noise = draw.normal(size=(len(order), cells, CELL_FRAMES, CEPSTRA))
    return moments_of(noise * scales[order] + 1.5 * means[order])


@pytest.fixture
def background():
    fitted = Background()
    fitted.fit(voices([0, 1, 2, 3], 20))
    return fitted


def mean_and_scatter(moments):
    mean = moments[0, 1:] / moments[0, 0]
    return mean, moments[1:, 1:] - moments[0, 0] * np.outer(mean, mean)


def test_evidence_is_the_product_of_the_predictive_densities(background, monkeypatch):
    monkeypatch.setattr(gaussians, "_WEIGHT", 1)
    frames, expected = np.random.default_rng(1).normal(size=(30, CEPSTRA)), 0
    for seen, frame in enumerate(frames):
        mean, scatter = mean_and_scatter(background.moments + moments_of(frames[:seen]))
        count, degrees = gaussians._MEAN_COUNT + seen, gaussians._COVARIANCE_COUNT + seen + 2
        shape = scatter * (count + 1) / count / degrees
        expected += multivariate_t(mean, shape, degrees).logpdf(frame) + CEPSTRA / 2 * np.log(np.pi)
    assert background.evidence(moments_of(frames)) == pytest.approx(expected, abs=0.01)


def test_scorers_give_gaussian_log_likelihoods(background):
    voice, frames = voices([1], 9).sum(axis=1), np.random.default_rng(1).normal(size=(7, CEPSTRA))
    weighted = gaussians._WEIGHT * voice[0]
    mean, scatter = mean_and_scatter(background.moments + weighted)
    gaussian = multivariate_normal(mean, scatter / (gaussians._COVARIANCE_COUNT + weighted[0, 0]))
    expected = (gaussian.logpdf(frames) + CEPSTRA / 2 * np.log(2 * np.pi)).sum()
    assert background.scorers(voice)[0] @ moments_of(frames).ravel() == pytest.approx(expected)


def test_changes_and_clusters_are_those_of_the_source(background):
    cells = voices([0, 1, 0, 2, 2, 1], 12)
    assert background.changes(np.concatenate(cells), 1.8).tolist() == [12, 24, 36, 60]
    assert background.clusters(cells.sum(axis=1), 1.8).tolist() == [0, 1, 0, 3, 3, 1]


@pytest.mark.parametrize("seed", range(10))
def test_resegmentation_finds_the_best_path(seed):
    draw = np.random.default_rng(seed)
    cells = moments_of(draw.normal(size=(6, CELL_FRAMES, 2)))
    scorers = draw.normal(0, 25, (3, 9))
    scorers[:, ::4] = 0  # or one voice would win everywhere
    scores = cells.reshape(6, -1) @ scorers.T

    def total(path):
        return scores[range(6), path].sum() - gaussians._SWITCH * np.count_nonzero(np.diff(path))

    assert tuple(resegment(cells, scorers)) == max(product(range(3), repeat=6), key=total)
