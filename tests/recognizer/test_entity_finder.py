import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.seq2seq.transcriber import Piece
from nutq.entities.decoding import TagScores
from nutq.errors import UserError
from nutq.recognizer.entity_folder import add_entities, entity_systems
from nutq.recognizer.recognizer import Recognizer
from nutq.text import strip_marks

SPOKEN = "ذَهَبَ الْوَلَدُ إِلَى الْمَدْرَسَةِ _ _ _ _ ثُمَّ رَجَعَ مُسْرِعًا فَكَتَبَ دَرْسَهُ"
FILES = ("config.json", "model.safetensors", "tokenizer.json")


@pytest.mark.parametrize(
    ("invented", "fits"),
    [("", True), ("يسقط غيث حين تشتد", True), ("في Paris 2024", True), ("يسقط " * 200, False)],
    ids=["none", "a phrase", "not Arabic", "too long for the audio"],
)
def test_words_that_whisper_invents_keep_their_place(model_folder, said, capsys, invented, fits):
    text = " ".join(strip_marks(SPOKEN).replace("_ _ _ _", invented).split())
    probabilities = np.eye(2)[[0] * text.count(" ") + [1]]
    whisper = SimpleNamespace(
        default_beam=1,
        transcribe=lambda *_: [Piece(text, 0.0, 9.0, 0.5)],
        scores=lambda _: TagScores(("O", "B-X"), probabilities),
    )
    finder, heard = Recognizer(model_folder).entities, Posteriors(said(SPOKEN))
    finder._part = lambda _: whisper
    [found] = finder.find_in_utterance(np.zeros(0, np.float32), ["whisper"], heard)
    [entity] = found.entities
    assert strip_marks(found.transcript) == text
    assert (strip_marks(entity.text), entity.confidence) == ("درسه", 0.5)
    assert entity.text != "درسه"
    assert (entity.end < len(heard.log_probs) / FRAME_RATE + 0.01) == fits
    assert ("only the text was used" in capsys.readouterr().err) != fits


def trained(folder, *keys):
    folder.mkdir()
    for name in FILES:
        (folder / name).write_text(json.dumps(dict.fromkeys(keys, folder.name)))
    return folder


@pytest.fixture
def model(tmp_path):
    (model := tmp_path / "model").mkdir()
    (model / "model.json").touch()
    add_entities(model, {"tagger": trained(tmp_path / "old", "network", "tags")}, "cascade")
    return model


def taggers_in(model):
    return {json.loads((model / "entities/tagger" / name).read_text())["tags"] for name in FILES}


def test_a_tagger_is_replaced(model, tmp_path):
    add_entities(model, {"tagger": trained(tmp_path / "new", "network", "tags")}, "ctc")
    assert (taggers_in(model), entity_systems(model)) == ({"new"}, ["cascade"])
    assert sorted(path.name for path in model.iterdir()) == ["entities", "model.json"]


@pytest.mark.parametrize(
    ("name", "keys"),
    [("tagger", ["encoder", "decoder"]), ("ctc", ["units"]), ("whisper", ["network", "tags"])],
)
def test_another_kind_of_model_is_refused(model, tmp_path, name, keys):
    with pytest.raises(UserError, match=f"holds no trained {name}"):
        add_entities(model, {name: trained(tmp_path / "other", *keys)}, "cascade")
    assert taggers_in(model) == {"old"}


def test_a_failed_copy_leaves_the_old_tagger(model, tmp_path, monkeypatch):
    def copy_until_full(source, target, copy=shutil.copyfile):
        if source.name == FILES[1]:
            raise OSError("No space left on device")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy_until_full)
    with pytest.raises(OSError, match="No space"):
        add_entities(model, {"tagger": trained(tmp_path / "new", "network", "tags")}, "cascade")
    assert taggers_in(model) == {"old"}
