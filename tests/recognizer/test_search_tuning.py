from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from nutq.recognizer.confidence import calibrate, normalized_cross_entropy
from nutq.recognizer.search_tuning import tune_calibration, tune_weights
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice
from nutq.settings.search import Weights

START = Weights(lm=0.5, pronunciation=0.5, word=0.0)


def utterances(count, lm_weight):
    """Two rivals each, of which the better one under `lm_weight` was said."""
    rng, lattices, said = np.random.default_rng(0), [], []
    for acoustic, lm in -20 * rng.random((count, 2, 2)):
        rows = [(0, 1, 9, 3 + i, i, 0, 9, acoustic[i], lm[i], 0) for i in range(2)]
        rows.append((1, 2, 10, SENTENCE_END, SENTENCE_END, 9, 9, 0, 0, 0))
        lattices.append(Lattice(np.array(rows, LATTICE_ARC), {0: "بَ", 1: "تَ"}))
        said.append(["بت"[np.argmax(acoustic + lm_weight * lm)]])
    return lattices, said


def test_tuning_finds_the_weight_that_made_the_data_and_leaves_the_rest():
    tuned = tune_weights(*utterances(1500, 1.0), START)
    assert tuned.lm == pytest.approx(1.0, abs=0.12)
    assert replace(tuned, lm=START.lm) == START


def test_a_few_utterances_hardly_move_a_weight_and_a_fixed_one_stays():
    assert tune_weights(*utterances(5, 2.0), START).lm == pytest.approx(START.lm, abs=0.1)
    assert tune_weights(*utterances(100, 2.0), START, ["lm"]) == START


def test_calibration_recovers_the_coefficients_that_made_the_data():
    rng, truth = np.random.default_rng(0), [1.0, 0.4, -1.5, -0.7]
    features = np.column_stack([np.ones(20000), 2 * rng.normal(size=(20000, 3))])
    right = rng.random(20000) < expit(features @ truth)
    assert calibrate(features, right, 1.0).coefficients == pytest.approx(truth, abs=0.06)


def test_calibration_lowers_the_confidence_of_a_system_that_is_always_wrong():
    lattices, said = utterances(30, 1.0)
    calibration = tune_calibration(lattices, [["ث"]] * len(said), START)
    assert 0 < calibration.confidences(np.array([[1, 3.0, 0, 2]]))[0] < 0.2


def test_nce_by_nists_formula():
    right = np.array([True, True, True, False])
    most = -3 * np.log2(0.75) - np.log2(0.25)
    expected = (most + np.log2([0.9, 0.8, 0.6, 1 - 0.3]).sum()) / most
    assert normalized_cross_entropy(np.array([0.9, 0.8, 0.6, 0.3]), right) == pytest.approx(
        expected
    )
    assert normalized_cross_entropy(np.full(4, 0.75), right) == pytest.approx(0)
    assert normalized_cross_entropy(np.full(3, 0.75), right[:3]) is None
