import numpy as np
import pytest
import torch
import transformers

from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.pretrained import start_model
from nutq.errors import UserError
from nutq.lexicon.units import LetterUnits, PublishedUnits
from nutq.settings.acoustic import AcousticSettings

BERT = {"architecture": "Wav2Vec2BertForCTC"}


@pytest.mark.parametrize(
    "options",
    [{}, {"marks": False, "architecture": "HubertForCTC"}, BERT, {**BERT, "add_adapter": True}],
    ids=["wav2vec2", "hubert-bare", "w2v-bert", "w2v-bert-adapter"],
)
@torch.no_grad()
def test_a_ctc_checkpoint_keeps_its_posteriors(checkpoints, tmp_path, noise, options):
    folder = str(checkpoints.make_published_ctc(tmp_path, **options))
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    inputs = extractor(noise(2), sampling_rate=16000, return_tensors="pt")
    logits = transformers.AutoModelForCTC.from_pretrained(folder)(**inputs).logits[0]

    units = PublishedUnits.of(folder)
    model = start_model(AcousticSettings(folder), units).eval()
    expected = logits.log_softmax(1).repeat_interleave(model.encoder.frames_a_state, 0)[:99]
    features = model.encoder.features(torch.tensor(noise(2)))
    log_probs = model(features[None], torch.tensor([len(features)]))[0]
    torch.testing.assert_close(log_probs, expected[:, units.rows], atol=1e-3, rtol=0)
    text = Posteriors(expected[:, units.rows].numpy()).greedy_text(units)
    assert text and Posteriors(log_probs.numpy()).greedy_text(units) == text
    # Its windows leave out the last frame, which `posteriors` fills by repeating the one before.
    assert np.median(np.abs(model.posteriors(noise(2)).log_probs[:99] - log_probs.numpy())) < 0.01


def test_a_ctc_checkpoint_can_give_only_its_encoder(checkpoints, tmp_path):
    model = start_model(
        AcousticSettings(str(checkpoints.make_published_ctc(tmp_path))), LetterUnits()
    )
    assert model.head.out_features == len(LetterUnits().symbols)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("config.json", None, "has no config.json"),
        ("config.json", "{", "not a valid JSON"),
        ("config.json", '{"model_type": "bert"}', "it is a bert model"),
        ("config.json", '{"model_type": "wav2vec2", "num_hidden_layers": 0}', "do not fit"),
        ("model.safetensors", None, "no file named model.safetensors"),
        ("model.safetensors", "version https://git-lfs", "header"),
        ("preprocessor_config.json", None, "preprocessor_config.json"),
    ],
)
def test_a_broken_folder_is_refused(checkpoints, tmp_path, file, text, message):
    path = checkpoints.make_checkpoint(tmp_path, "Wav2Vec2Model") / file
    path.write_text(text) if text else path.unlink()
    with pytest.raises(UserError, match=f"(?s)acoustic.encoder: cannot use .*{message}"):
        start_model(AcousticSettings(str(tmp_path)), LetterUnits())


def test_a_folder_that_is_not_there(tmp_path):
    with pytest.raises(UserError, match="there is no such folder"):
        start_model(AcousticSettings(str(tmp_path / "absent")), LetterUnits())


def test_weights_that_are_missing_are_not_made_up(checkpoints, tmp_path):
    config = checkpoints.make_checkpoint(tmp_path, "Wav2Vec2Model") / "config.json"
    config.write_text(config.read_text().replace('hidden_layers": 2', 'hidden_layers": 3'))
    with pytest.raises(UserError, match=r"lacks the weights encoder\.layers\.2"):
        start_model(AcousticSettings(str(tmp_path)), LetterUnits())


def test_another_frame_rate_is_refused(checkpoints, tmp_path):
    checkpoints.make_checkpoint(tmp_path, "Wav2Vec2Model", conv_stride=[5, 2, 2, 2, 2, 2, 1])
    with pytest.raises(UserError, match="50 frames a second"):
        start_model(AcousticSettings(str(tmp_path)), LetterUnits())
