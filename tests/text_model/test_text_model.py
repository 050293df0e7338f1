import random

import numpy as np
import pytest
import torch

from nutq.settings.models import TrainingSettings
from nutq.text import MARK_CLASS, normalize, strip_marks
from nutq.text_model.encoding import batches_by_length, encode, mark_loss
from nutq.text_model.model import TextModel
from nutq.text_model.sentences import SentencePool, vowelled_sentences
from nutq.text_model.task import MarkTask
from nutq.training.loop import train

# The same bare words, vowelled differently by what stands before and after them.
SENTENCES = [normalize(s) for s in ("كَتَبَ الْوَلَدُ", "كُتُبُ الطَّالِبِ", "مَعَ الْوَلَدِ", "جَاءَ الطَّالِبُ")]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    torch.manual_seed(0)
    model, sentences = TextModel(24, 2, 0.0), list(vowelled_sentences(SENTENCES, "full"))
    settings = TrainingSettings(epochs=120, learning_rate=0.02, precision="float32")
    task = MarkTask(model, SentencePool([(sentences, 4)], sentences), 100)
    train(task, settings, tmp_path_factory.mktemp("text_model"))
    return model


def test_it_learns_from_context_on_both_sides(model):
    assert model.vowel([strip_marks(sentence) for sentence in SENTENCES]) == SENTENCES


def test_given_marks_and_foreign_words_are_kept(model):
    [first, empty] = model.vowel(["كتب الولدِ 12 abc", ""])
    assert first.endswith("دِ 12 abc")
    assert empty == ""


def test_a_sentence_scores_the_same_beside_a_longer_one(model):
    [alone] = model.mark_log_probs(["كتب الولد"])
    beside = model.mark_log_probs(["جاء الطالب " * 30, "كتب الولد"])
    np.testing.assert_allclose(beside[1], alone, atol=1e-4)
    assert beside[0].shape == (30 * 9, 15)


def test_unknown_letters_teach_nothing():
    log_probs = torch.randn(5, 15).log_softmax(1)
    loss, count = mark_loss(log_probs, encode("قالَ", "partial"))
    assert (loss, count) == (-log_probs[3, MARK_CLASS["\u064e"]], 1)


def test_batches_hold_each_item_once_within_the_budget():
    sizes = random.Random(0).choices(range(1, 50), k=200)
    batches = list(batches_by_length(sizes, int, 100))
    assert sorted(size for batch in batches for size in batch) == sorted(sizes)
    assert all(len(batch) * max(batch) <= 100 for batch in batches)
