import random

import numpy as np
import pytest

from nutq.diacritizer.text_asr.simulation import ErrorModel
from nutq.text import split_marks

PAIRS = [("بَتَ", "بَتَ")] * 380 + [("بَتَ", "بُتَ"), ("بَتَ", "دَتَ")] * 10


def test_simulated_errors_have_the_measured_rates():
    errors = ErrorModel(PAIRS)
    random.seed(0)
    garbled = [errors.garbled("بَتَ") for _ in range(8000)]
    assert np.mean([text[0] == "د" for text in garbled]) == pytest.approx(0.025, abs=0.005)
    assert np.mean([text[1] == "\u064f" for text in garbled]) == pytest.approx(0.025, abs=0.005)
    assert np.mean([text.endswith("تَ") for text in garbled]) > 0.995


def test_a_case_that_was_never_seen_errs_at_the_pooled_rate():
    errors = ErrorModel(PAIRS)
    random.seed(0)
    wrong = [errors.garbled("سِ")[0] != "س" for _ in range(8000)]
    assert np.mean(wrong) == pytest.approx(10 / 800, abs=0.004)


def test_severity_spreads_sentences_from_clean_to_badly_heard():
    errors, sentence = ErrorModel(PAIRS, severity=10), " ".join(["بَتَ"] * 100)
    random.seed(0)
    rates = [split_marks(errors.garbled(sentence))[0].count("د") / 100 for _ in range(100)]
    low, high = np.quantile(rates, [0.1, 0.9])
    assert low < 0.04 and high > 0.15
