import random

import numpy as np
import pytest
import torch

from nutq.diacritizer.text_asr.ensemble import vote
from nutq.diacritizer.text_asr.model import AGREES, PLACE, TextAsrModel, encode_heard
from nutq.diacritizer.text_asr.simulation import ErrorModel
from nutq.diacritizer.text_asr.task import TextAsrTask
from nutq.settings.models import TrainingSettings
from nutq.text import MARKS, split_marks, strip_marks
from nutq.text_model.encoding import FIRST_LETTER, MARK, SYMBOL
from nutq.text_model.sentences import Sentence, SentencePool
from nutq.training.loop import train

SETTINGS = TrainingSettings(epochs=2, learning_rate=0.01, precision="float32")


def nonsense(draw, words):
    """Marks that cannot be guessed from the letters."""
    text = " ".join(
        "".join(draw.choice("بتجدرس") + draw.choice("\u064e\u064f\u0650") for _ in range(3))
        for _ in range(words)
    )
    return Sentence(text, "full", len(strip_marks(text)))


def sure_of(text):
    return np.log(np.eye(len(MARKS))[list(split_marks(text.replace(" ", ""))[1])] * 0.85 + 0.01)


def share_right(model, text, heard, scores=None):
    bare = strip_marks(text)
    forms = vote(bare, [model.mark_log_probs(bare, heard, scores)])
    return np.mean(np.array(forms) == text.split())


def test_it_learns_to_take_marks_from_the_asr_branch(tmp_path):
    torch.manual_seed(0)
    draw, model = random.Random(0), TextAsrModel(32, 1, 0.0)
    pool = SentencePool([([nonsense(draw, 3) for _ in range(800)], 800)], [])
    train(TextAsrTask(model, pool, ErrorModel([]), 150), SETTINGS, tmp_path)
    unseen = nonsense(draw, 300).text  # longer than a window
    assert share_right(model, unseen, "زَزَزَ " + unseen) > 0.95


def test_it_follows_the_text_model_where_the_asr_text_is_of_no_use(tmp_path):
    torch.manual_seed(0)
    draw, model = random.Random(0), TextAsrModel(16, 1, 0.0, has_prior=True)
    sentences = [nonsense(draw, 3)._replace(heard=nonsense(draw, 3).text) for _ in range(200)]
    scores = {sentence.text: sure_of(sentence.text) for sentence in sentences}
    pool = SentencePool([(sentences, 200)], [])
    train(TextAsrTask(model, pool, ErrorModel([]), 150, text_scores=scores), SETTINGS, tmp_path)
    unseen = "42 " + nonsense(draw, 300).text
    assert share_right(model, unseen, nonsense(draw, 300).text, sure_of(unseen[3:])) > 0.99


def test_places_follow_the_edit_alignment():
    heard = encode_heard("بت جد", "بَ جُرُدْ")
    assert heard[:, PLACE].tolist() == [0, 1, 3, 4, 5, 5, 6]
    assert heard[:, AGREES].tolist() == [1, 1, 1, 1, 0, 1, 1]


def test_without_asr_text_the_bare_sentence_stands_in():
    assert torch.equal(encode_heard("كَتَبَ", ""), encode_heard("كَتَبَ", "كتب"))


def test_label_smoothing_is_that_of_torch():
    model, sentences = TextAsrModel(8, 1, 0.0), [nonsense(random.Random(0), n) for n in (2, 4)]
    task = TextAsrTask(model, SentencePool([], []), ErrorModel([]), 100, label_smoothing=0.1)
    batch = task.collate(sentences, augment=False)
    symbols = batch["text"][..., SYMBOL]
    letters = symbols >= FIRST_LETTER
    oracle = torch.nn.CrossEntropyLoss(label_smoothing=0.1)(
        model(symbols, batch["heard"])[letters], batch["text"][..., MARK][letters]
    )
    assert torch.div(*task.loss(batch)).item() == pytest.approx(oracle.item())


def test_batches_of_sentences_hold_each_one_once():
    sentences = [nonsense(random.Random(0), words) for words in range(1, 21)]
    pool = SentencePool([(sentences, 20)], [])
    task = TextAsrTask(TextAsrModel(8, 1, 0.0), pool, ErrorModel([]), 10, batch_sentences=8)
    batches = task.train_batches(0)
    assert list(map(len, batches)) == [8, 8, 4]
    assert sorted(sentence for batch in batches for sentence in batch) == sorted(sentences)
    assert batches != task.train_batches(1)
