"""Hub names, against a cache on disk with the network off; cards; and public checkpoints."""

import runpy
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import ModelCard, constants

import nutq
from nutq.corpus.audio import Clip
from nutq.errors import UserError
from nutq.recognizer.card import write_card
from nutq.settings.card import CardSettings
from nutq.text import normalize, strip_marks

TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def snapshot(tmp_path, monkeypatch):
    """Where the cache keeps the files of someone/model."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    repository, commit = tmp_path / "cache/models--someone--model", "a" * 40
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text(commit)
    return repository / "snapshots" / commit


def test_a_model_loads_by_name_and_shows_its_notice(snapshot, model_folder, clip, capsys):
    demo = tomllib.loads((TESTS.parent / "egs/demo/conf.toml").read_text())["card"]
    write_card(shutil.copytree(model_folder, snapshot), CardSettings(**demo))
    assert nutq.load("someone/model").transcribe(clip) == nutq.load(model_folder).transcribe(clip)
    output = capsys.readouterr()
    assert (output.out, output.err.count("knows only synthetic speech")) == ("", 1)


def test_a_mistyped_path_or_name_is_a_clear_error():
    for name in ("cache/modle", "./a/b", "a/b/c", "/a/b", "modle", Path("someone/model")):
        with pytest.raises(UserError, match=r"there is no such model folder$"):
            nutq.load(name)
    with pytest.raises(UserError, match="no such folder, and the Hugging Face hub gave no such"):
        nutq.load("someone/modle")


def test_the_card_has_metadata_and_sets_but_no_path(model_folder, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    rows = [{"set": "a|b/train", "speaker": name, "vowelling": "full"} for name in "xxy"]
    for checkpoint in ("openai/whisper-tiny", str(tmp_path), "cache/mine", "../mine"):
        write_card(folder, CardSettings(license="mit"), rows, checkpoint)
        card = ModelCard.load(folder / "README.md")
        assert (card.data.language, card.data.license) == (["ar"], "mit")
        assert card.data.pipeline_tag == "automatic-speech-recognition"
        assert r"| a\|b/train | 3 | 2 | full |" in card.text
        assert (checkpoint in card.content) == checkpoint.startswith("openai")


def test_a_public_ctc_model_writes_what_transformers_reads(snapshot, model_folder, clip):
    runpy.run_path(TESTS / "checkpoints.py")["make_published_ctc"](snapshot)
    model, samples = nutq.load("someone/model"), Clip(clip).read()
    published = transformers.Wav2Vec2ForCTC.from_pretrained(snapshot)
    inputs = transformers.AutoFeatureExtractor.from_pretrained(snapshot)(samples)["input_values"]
    expected = published(torch.tensor(np.array(inputs))).logits[0].log_softmax(1).detach().numpy()
    heard = model.listen(clip)
    rows = model.model.units.rows
    assert np.abs(heard.log_probs[: len(expected)] - expected[:, rows]).mean() < 0.02
    text = model.transcribe(clip)
    assert text == heard.greedy_text(model.model.units) != ""
    vowelled = nutq.load(snapshot, text_model=model_folder).transcribe(clip)
    assert strip_marks(vowelled) == strip_marks(text) != vowelled
    for options in ({"passes": 2}, {"grammar": ["قال"]}):
        with pytest.raises(UserError, match="someone/model has"):
            model.transcribe(clip, **options)


@pytest.fixture
def whisper(snapshot):
    runpy.run_path(TESTS / "tiny_whisper.py")["make_whisper_with_tokenizer"](snapshot)
    return "someone/model"


def test_a_stock_whispers_words_are_vowelled_by_the_text_model(whisper, model_folder, talk):
    model = nutq.load(whisper, text_model=model_folder)
    network = model.model.whisper.model
    network.write = lambda *_: network.tokens("قال، لا 3!")
    text = model.transcribe(talk[0])
    assert {s.text for s in text.segments if len(s.words) == 3} == {
        normalize(nutq.load(model_folder).diacritize("قال لا 3"))
    }
    assert model.transcribe(np.zeros(48000)) == ""
    with pytest.raises(UserError, match="Whisper only transcribes"):
        model.align("قال", talk[0])
    with pytest.raises(UserError, match="only for a public checkpoint"):
        nutq.load(model_folder, text_model=model_folder)


def test_unguided_whisper_is_cut_where_it_is_quiet_when_it_loops(whisper, capsys):
    transcriber = nutq.load(whisper).model.whisper
    assert "add a text model" in capsys.readouterr().err
    network = transcriber.model
    network.write = lambda _, __, most: network.tokens("قال لا " * 99)[:most]
    samples = np.random.default_rng(0).normal(0, 0.1, 6 * 16000).astype(np.float32)
    samples[40000:41600] = 0
    pieces = transcriber.transcribe_alone(samples, 1)
    assert [(p.text, p.start, p.end) for p in pieces] == [("قال لا", 0, 2.55), ("قال لا", 2.55, 6)]
