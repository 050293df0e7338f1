import json
import random
from dataclasses import replace

import pytest
import soundfile
import torch
from torch.nn import functional

from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.examples import Example, balanced, load_speech, usable_examples
from nutq.acoustic.mmi import MmiTask
from nutq.acoustic.model import AcousticModel, featurize
from nutq.acoustic.task import CtcTask
from nutq.corpus.audio import Clip
from nutq.lexicon.units import LetterUnits
from nutq.settings.acoustic import AcousticSettings, AugmentationSettings
from nutq.settings.models import TrainingSettings
from nutq.settings.refine import MmiSettings
from nutq.tables import Row
from nutq.training.loop import train

UNITS = LetterUnits()
UNMASKED = AcousticSettings(augmentation=AugmentationSettings(frequency_mask=0, time_mask_share=0))


def tiny_model(seed=0, pool_after=0):
    torch.manual_seed(seed)
    encoder = WhisperEncoder(8, 8, 1, 8, 3, pool_after)
    encoder.mel_filters.uniform_()
    return AcousticModel(encoder, len(UNITS.symbols), context=16)


@pytest.fixture
def examples(tmp_path, noise):
    soundfile.write(path := tmp_path / "a.wav", noise(1), 16000)
    said = [(31, "قَالَ لَهُ", "full"), (50, "كتب 12", "none")]
    return [Example("a/train", Clip(path, 0, n / 50), n, text, how, 9) for n, text, how in said]


def outputs(model, batch):
    return model(*featurize(model.encoder, batch["speech"], batch["frames"]))


@pytest.mark.parametrize(("count", "seconds"), [(1, 20), (3, 20), (300, 20), (300, 200)])
def test_an_epoch_and_dev_hold_every_example_once(count, seconds, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")  # Lhotse must not share the batches out as well
    monkeypatch.setenv("RANK", "1")
    draw = random.Random(0)
    examples = [Example("a", None, draw.randrange(50, 1500), "", "full", n) for n in range(count)]
    task = CtcTask(tiny_model(), UNITS, examples, examples, AcousticSettings(batch_seconds=seconds))
    for batches in (task.train_batches(0), task.train_batches(1), task.dev_batches()):
        assert sorted(e.labels for batch in batches for e in batch) == list(range(count))
    assert task.train_batches(1) == task.train_batches(1)


def test_utterances_that_cannot_be_trained_on_are_counted(tmp_path):
    said = [("قَالَ", "1"), ("قَالَ", "0.08"), ("قَالَ", "31"), ("قال 12", "1"), ("قال", "40")]
    cells = {"set": "s", "vowelling": "full", "path": "a.wav"}
    rows = [Row(cells | {"text": text, "duration": s}, tmp_path / "t.tsv", 1) for text, s in said]
    examples, set_aside = usable_examples(rows, UNITS)
    assert [(e.text, e.frames) for e in examples] == [("قَالَ", 50), ("قال 12", 50)]
    assert set_aside == {("s", "more labels than frames"): 1, ("s", "longer than 30 s"): 2}


@pytest.mark.parametrize(("balance", "repeats"), [(0, 1), (0.5, 3), (1, 9)])
def test_a_small_set_is_repeated(examples, balance, repeats):
    large, small = (replace(examples[0], set=name) for name in ("a/train", "b/train"))
    assert balanced([large] * 9 + [small], balance) == [large] * 9 + [small] * repeats


def test_tempo_leaves_room_for_the_labels(examples):
    fast = AugmentationSettings(slowest_tempo=2, fastest_tempo=2)
    long = replace(examples[1], frames=200)
    assert load_speech([*examples, long], fast)[1] == [31, 2 * 9 + 25, 100]
    assert load_speech([long], replace(fast, slowest_tempo=0.1, fastest_tempo=0.1))[1] == [1500]


@pytest.mark.parametrize("pool_after", [0, 1])
def test_intermediate_ctc_adds_the_loss_of_the_middle_block(examples, pool_after):
    model, seen = tiny_model(pool_after=pool_after), []
    task = CtcTask(model, UNITS, examples, [], replace(UNMASKED, intermediate_weight=0.25))
    batch = task.collate(examples, augment=False)
    with model.encoder.blocks[1].register_forward_hook(lambda *call: seen.append(call[2])):
        top = task.criterion(outputs(model, batch), batch)
    middle = task.criterion(
        model.classify(functional.layer_norm(seen[0], [8]), torch.tensor([62, 100])), batch
    )
    torch.testing.assert_close(task.loss(batch), (0.75 * top + 0.25 * middle, torch.tensor(18)))
    model.eval()
    torch.testing.assert_close(task.loss(batch)[0], top)


def test_the_teacher_adds_its_divergence_on_real_frames(examples):
    model, teacher = tiny_model(), tiny_model(seed=1, pool_after=1).eval()
    task = CtcTask(
        model, UNITS, examples, [], replace(UNMASKED, teacher_weight=0.75), None, teacher
    )
    batch = task.collate(examples, augment=False)
    learnt, taught = outputs(model, batch), outputs(teacher, batch)
    terms, ctc = taught.exp() * (taught - learnt), task.criterion(learnt, batch)
    loss, _ = task.loss(batch)
    torch.testing.assert_close(loss, 0.25 * ctc + 0.75 * (terms[0, :31].sum() + terms[1].sum()))
    loss.backward()
    assert all(parameter.grad is None for parameter in teacher.parameters())
    model.eval()
    torch.testing.assert_close(task.loss(batch)[0], ctc)


def test_mmi_is_mixed_with_ctc_and_leaves_out_wildcards(examples):
    task = MmiTask(tiny_model(), UNITS, examples, [], UNMASKED, mmi=MmiSettings(0.25, 0.5))
    batch = task.collate(examples, augment=False)
    log_probs, (numerator, none) = outputs(task.model, batch), batch["numerators"]
    assert none is None
    ctc = task.graph_loss.ctc(log_probs, batch["frames"], batch["graphs"])
    mmi = task.graph_loss.mmi(log_probs[:1], [31], [numerator], task.denominator, 0.5)
    torch.testing.assert_close(task.loss(batch)[0], 0.75 * ctc + 0.25 * mmi)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_training_with_every_aid_lowers_the_loss(examples, tmp_path, precision):
    settings = AcousticSettings(
        encoder_learning_rate=0.02, intermediate_weight=0.3, teacher_weight=0.1
    )
    (model := tiny_model()).encoder.freeze(1)
    task = CtcTask(model, UNITS, examples, examples, settings, None, tiny_model(seed=1).eval())
    before = {name: value.clone() for name, value in model.named_parameters()}
    train(task, TrainingSettings(epochs=8, learning_rate=0.05, precision=precision), tmp_path)
    first, *_, last = map(json.loads, (tmp_path / "curve.jsonl").read_text().splitlines())
    assert last["dev_loss"] < 0.8 * first["dev_loss"]
    for name, value in model.named_parameters():
        assert torch.equal(value, before[name]) != value.requires_grad, name
