from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from nutq.acoustic.encoders.best_rq import BestRqEncoder
from nutq.acoustic.model import AcousticModel, featurize
from nutq.acoustic.pretrained import start_model
from nutq.lexicon.units import LetterUnits
from nutq.settings.acoustic import AcousticSettings, ConformerSettings

UNITS = LetterUnits()
STABLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
ADAPTER = {"add_adapter": True, "num_adapter_layers": 1}
PUBLISHED = {
    "wav2vec2": ("Wav2Vec2Model", {"normalize": False}),
    "xlsr": ("Wav2Vec2ForPreTraining", STABLE),
    "wav2vec2-adapter": ("Wav2Vec2Model", {**ADAPTER, "output_hidden_size": 8}),
    "wav2vec2-conformer": ("Wav2Vec2ConformerModel", {}),
    "hubert": ("HubertModel", {}),
    "wavlm": ("WavLMModel", {}),
    "data2vec": ("Data2VecAudioModel", {}),
    "w2v-bert": ("Wav2Vec2BertModel", {}),
    "w2v-bert-adapter": ("Wav2Vec2BertModel", ADAPTER),
}
OWN = ["whisper", "whisper-pooled", "conformer", "best-rq"]


@pytest.fixture(scope="module", params=[*PUBLISHED, *OWN])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def settings(kind, checkpoints, tiny_whisper, tmp_path_factory):
    if kind == "conformer":
        return AcousticSettings(kind, conformer=ConformerSettings(width=16, layers=2))
    if kind.startswith("whisper"):
        return AcousticSettings(str(tiny_whisper), pool_after=int(kind == "whisper-pooled"))
    architecture, options = PUBLISHED[kind]
    folder = checkpoints.make_checkpoint(tmp_path_factory.mktemp(kind), architecture, **options)
    return AcousticSettings(str(folder))


@pytest.fixture(scope="module")
def model(kind, request):
    torch.manual_seed(0)
    if kind == "best-rq":  # test_best_rq.py compares it with SpeechBrain
        spectra = {"bins": 80, "fft": 400, "window": 400}
        block = {"width": 16, "heads": 2, "hidden": 32, "kernel": 31}
        encoder = BestRqEncoder(spectra, False, [(6, 3), (4, 3)], 2, block, "GELU")
        return AcousticModel(encoder, len(UNITS.symbols)).eval()
    return start_model(replace(request.getfixturevalue("settings"), context=0), UNITS).eval()


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("saved"))
    return folder


def batch(model, *utterances):
    frames = [len(samples) // 320 for samples in utterances]
    return featurize(model.encoder, list(map(torch.tensor, utterances)), frames)


@torch.no_grad()
def states(encoder, samples):
    features = encoder.features(torch.tensor(samples))
    return encoder(features[None], torch.tensor([len(features)]))


@torch.no_grad()
def published_states(folder, samples):
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    inputs = extractor(samples, sampling_rate=16000, return_tensors="pt")
    return transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state


@torch.no_grad()
def whisper_states(folder, samples):
    inputs = transformers.WhisperFeatureExtractor()(
        samples, sampling_rate=16000, return_tensors="pt"
    )
    return transformers.WhisperModel.from_pretrained(folder).encoder(**inputs).last_hidden_state


@pytest.mark.parametrize("kind", PUBLISHED, indirect=True)
def test_states_equal_those_of_transformers(model, settings, noise):
    expected = published_states(settings.encoder, noise(1))
    torch.testing.assert_close(states(model.encoder, noise(1)), expected, atol=1e-3, rtol=0)


def test_whisper_equals_transformers_on_30_seconds(tiny_whisper, noise):
    encoder = start_model(AcousticSettings(str(tiny_whisper)), UNITS).encoder
    samples = np.pad(noise(29.9), (0, 1600))
    expected = whisper_states(tiny_whisper, samples)
    torch.testing.assert_close(states(encoder, samples), expected, atol=1e-4, rtol=0)


def test_silent_keys_stand_for_whispers_padding(tiny_whisper, noise, monkeypatch):
    encoder = start_model(AcousticSettings(str(tiny_whisper)), UNITS).encoder
    expected = whisper_states(tiny_whisper, noise(0.5))[:, :25]
    with_keys = torch.dist(states(encoder, noise(0.5)), expected)
    monkeypatch.setattr("nutq.acoustic.encoders.whisper.POSITIONS", 25)  # so none is missing
    assert with_keys < 0.3 * torch.dist(states(encoder, noise(0.5)), expected)


def test_posteriors_have_50_frames_a_second(model, noise):
    for seconds, frames in ((0, 0), (0.01, 0), (0.02, 1), (0.07, 3), (30.02, 1501)):
        log_probs = model.posteriors(noise(seconds)).log_probs
        assert log_probs.shape == (frames, len(UNITS.symbols))
        np.testing.assert_allclose(np.exp(log_probs).sum(1), 1, atol=5e-3)


def test_digital_silence(model):
    assert np.isfinite(model.posteriors(np.zeros(8000, np.float32)).log_probs).all()


@pytest.mark.parametrize("frames", [20, 21])
@torch.no_grad()
def test_padding_is_harmless(model, kind, noise, frames):
    short = noise(frames / 50)
    kept = 20 if kind == "whisper-pooled" else frames  # an odd last frame is pooled with padding
    alone = model(*batch(model, short))[0, :kept]
    padded = model(*batch(model, short, noise(1)))[0, :kept]
    torch.testing.assert_close(padded, alone, atol=1e-4, rtol=0)


def test_saved_and_loaded(model, saved, noise):
    loaded = AcousticModel.for_inference(saved, "float32")
    assert np.array_equal(*(each.posteriors(noise(1)).log_probs for each in (model, loaded)))
    assert str(saved.parent) not in (saved / "config.json").read_text()


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_lower_precision_changes_little(model, saved, noise, precision):
    rough = AcousticModel.for_inference(saved, precision).posteriors(noise(1)).log_probs
    assert 0 < np.abs(rough - model.posteriors(noise(1)).log_probs).mean() < 0.03


@pytest.mark.parametrize("frozen", [0, 1])
def test_what_is_not_frozen_learns(saved, noise, frozen):
    model = AcousticModel.load(saved)
    model.posteriors(noise(0.5))  # which must leave nothing behind that training cannot use
    model.train().encoder.freeze(frozen)
    torch.manual_seed(0)
    for _ in range(4):  # LayerDrop skips a block now and then
        with torch.autocast("cpu", torch.bfloat16, enabled=bool(frozen)):
            log_probs = model(*batch(model, noise(0.5), noise(0.3)))
        assert log_probs.shape == (2, 25, len(UNITS.symbols))
        log_probs[:, :15, 0].sum().backward()
    learning = {name for name, weights in model.named_parameters() if weights.requires_grad}
    assert learning == {n for n, weights in model.named_parameters() if weights.grad is not None}
    assert all(model.get_parameter(name).grad.isfinite().all() for name in learning)
    lowest, highest = ({p.requires_grad for p in b.parameters()} for b in model.encoder.blocks)
    assert (lowest, highest) == ({not frozen}, {True})


def test_nothing_learns_below_a_frozen_block(saved, noise):
    model, outputs = AcousticModel.load(saved), []
    model.encoder.freeze(1)
    model.encoder.blocks[0].register_forward_hook(lambda _, __, output: outputs.append(output[0]))
    model(*batch(model, noise(0.5)))
    assert not outputs[0].requires_grad


@pytest.mark.parametrize("kind", ["wav2vec2-adapter", "w2v-bert-adapter"], indirect=True)
def test_layerdrop_spares_the_adapter_and_so_the_frame_rate(model, noise):
    encoder = type(model.encoder)
    arguments = {name: value for name, value in model.encoder.config.items() if name != "kind"}
    dropping = encoder(**arguments | {"published": arguments["published"] | {"layerdrop": 1.0}})
    assert dropping.train()(*batch(model, noise(1))).shape[1] == 25
