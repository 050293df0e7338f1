import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from nutq.diacritizer.from_text import from_text
from nutq.errors import UserError
from nutq.settings.models import TrainingSettings
from nutq.settings.text_model import TextModelSettings
from nutq.tables import write_table
from nutq.text import MARK_CLASS, normalize, strip_marks
from nutq.text_model import training
from nutq.text_model.encoding import batches_by_length, encode, mark_loss
from nutq.text_model.model import TextModel
from nutq.text_model.ngram_search import COUNT

SENTENCES = [normalize(s) for s in ("كَتَبَ الْوَلَدُ", "كُتُبُ الطَّالِبِ", "مَعَ الْوَلَدِ", "جَاءَ الطَّالِبُ")]
TRAINING = TrainingSettings(epochs=40, learning_rate=0.01, evaluations=1, precision="float32")


def trained(folder, sources, **settings):
    rows = [{"name": name, "kind": "text", "vowelling": "full", "words": 1} for name in sources]
    write_table(folder / "sources.tsv", rows)
    (folder / "dev.txt").write_text("")
    for name, sentences in sources.items():
        (folder / f"{name}.train.txt").write_text("\n".join(sentences))
        (folder / f"{name}.held_out.txt").write_text("")
    settings = {"letter_width": 16, "word_width": 8, "layers": 1, "training": TRAINING, **settings}
    training.train_text_model(folder, TextModelSettings(**settings), folder / "out")
    return TextModel.load(folder / "out")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(
        tmp_path_factory.mktemp("text_model"),
        {"a": SENTENCES},
        training=replace(TRAINING, epochs=2),
    )


def test_it_learns_what_lies_beyond_the_ngrams_on_both_sides(tmp_path):
    """The first word decides the ending of the fifth, and the last that of the sixth."""
    draw, fillers = random.Random(0), ["هُنَا", "قَدْ", "لَا", "مَا", "لَهُ", "بِهِ"]

    def sentence():
        first, own = draw.choice([("جَاءَ", "زَيْدٌ"), ("مَعَ", "زَيْدٍ")])
        other, last = draw.choice([("بَيْتٌ", "كَبِيرٌ"), ("بَيْتٍ", "بَعِيدٍ")])
        return " ".join(
            [first, *draw.choices(fillers, k=3), own, other, *draw.sample(fillers, 3), last]
        )

    settings = {"word_width": 24, "dropout": 0.0, "hidden_share": 0.0, "batch_letters": 800}
    longer = replace(TRAINING, epochs=20, learning_rate=5e-3)
    model = trained(tmp_path, {"a": [sentence() for _ in range(300)]}, training=longer, **settings)
    new = [sentence() for _ in range(20)]
    assert from_text(model, list(map(strip_marks, new))) == new
    assert from_text(replace(model, network=None), list(map(strip_marks, new))) != new


def test_given_marks_and_foreign_words_are_kept(model):
    [first, empty] = from_text(model, ["كتب الولدِ 12 abc", ""])
    assert first.endswith("دِ 12 abc")
    assert empty == ""


def test_scores_for_training_others_take_no_hint_from_the_marks(model):
    marked, bare = model.mark_log_probs(["كُتُبُ الْوَلَدِ", "كتب الولد"])
    np.testing.assert_allclose(marked, bare, atol=1e-4)


def test_in_training_the_ngrams_have_not_seen_the_sentence(tmp_path, monkeypatch):
    counts = []

    def train(task, *_):
        for batch in task.train_batches(0):
            counts.append(task.collate(batch, False)["evidence"][..., COUNT].max())

    monkeypatch.setattr(training, "train", train)
    model = trained(tmp_path, {"a": ["كَتَبَ", "جَلَسَ", "جَلَسَ", "ذَهَبَ"]})
    assert counts and not any(counts)
    assert model.read(["جلس"])[0].evidence[0, COUNT] == pytest.approx(np.log(2))


@pytest.mark.parametrize(("imitate", "expected"), [("a", "مِنْ الْبَيْتِ"), ("b", "مِنَ الْبَيْتِ")])
def test_the_output_follows_the_source_that_is_imitated(tmp_path, imitate, expected):
    sources = {"a": ["مِنْ الْبَيْتِ"], "b": ["مِنَ الْبَيْتِ"]}
    assert from_text(trained(tmp_path, sources, imitate=(imitate,)), ["من البيت"]) == [expected]


def test_a_source_to_imitate_must_exist(tmp_path):
    with pytest.raises(UserError, match="'c' is none of the vowelled sources, a"):
        trained(tmp_path, {"a": SENTENCES}, imitate=("c",))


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


@pytest.mark.parametrize("network", [False, True])
def test_a_source_taken_at_its_word_does_not_teach_bare_numbers(tmp_path, network):
    sources = {"a": ["إلَى ش ثلاثة", "ثلاثة إلَى", "ش ثلاثة إلَى", "ثَلَاثَةٌ", "إلَى ثَلَاثَةٌ"]}
    model = trained(tmp_path, sources, as_written=True, network=network)
    assert from_text(model, ["إلى ش ثلاثة"]) == ["إلَى ش ثَلَاثَةٌ"]
