import random

import numpy as np
import pytest
import torch

from nutq.diacritizer.simulation import ErrorModel
from nutq.diacritizer.task import TextAsrTask, is_consistent
from nutq.diacritizer.text_asr import PLACE, TextAsrModel, encode_heard
from nutq.settings.models import TrainingSettings
from nutq.text import strip_marks
from nutq.text_model.model import likeliest_marks
from nutq.text_model.sentences import SentencePool, vowelled_sentences
from nutq.training.loop import train


def nonsense(draw, words):
    """Marks that no text model could guess."""
    return " ".join(
        "".join(draw.choice("بتجدرس") + draw.choice("\u064e\u064f\u0650") for _ in range(3))
        for _ in range(words)
    )


def test_it_learns_to_take_marks_from_the_asr_branch(tmp_path):
    torch.manual_seed(0)
    draw = random.Random(0)
    sentences = list(vowelled_sentences([nonsense(draw, 3) for _ in range(800)], "full"))
    model = TextAsrModel(32, 1, 0.0)
    task = TextAsrTask(model, SentencePool([(sentences, 800)], []), 150, ErrorModel([]))
    train(task, TrainingSettings(epochs=2, learning_rate=0.01, precision="float32"), tmp_path)
    unseen = nonsense(draw, 300)  # longer than a window
    bare = strip_marks(unseen)
    restored = likeliest_marks(bare, model.mark_log_probs(bare, "زَزَزَ " + unseen))
    assert np.mean(np.array(restored.split()) == unseen.split()) > 0.95


def test_places_follow_the_edit_alignment():
    assert encode_heard("بت جد", "بَ جُرُدْ")[:, PLACE].tolist() == [0, 1, 3, 4, 5, 5, 6]


def test_without_asr_text_the_bare_sentence_stands_in():
    assert torch.equal(encode_heard("كَتَبَ", ""), encode_heard("كَتَبَ", "كتب"))


def test_consistency_is_the_ratio_of_bare_letters():
    assert is_consistent("كَتَبَ لَهُ", "كتبلي", 0.8)  # 2 * 4 / 10
    assert not is_consistent("كَتَبَ لَهُ", "كتبلي", 0.81)


def test_simulated_errors_have_the_measured_rates():
    errors = ErrorModel([("بَتَ", "بَتَ")] * 2 + [("بَتَ", "بُتَ"), ("بَتَ", "دَتَ")])
    random.seed(0)
    garbled = [errors.garbled("بَتَ") for _ in range(2000)]
    assert np.mean([text[0] == "د" for text in garbled]) == pytest.approx(0.25, abs=0.03)
    assert np.mean([text[1] == "\u064f" for text in garbled]) == pytest.approx(0.25, abs=0.03)
    assert all(text.endswith("تَ") for text in garbled)
