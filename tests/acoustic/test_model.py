import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from nutq.acoustic.augmentation import augmented
from nutq.acoustic.features import log_mel
from nutq.acoustic.model import AcousticModel
from nutq.acoustic.pretrained import start_model
from nutq.errors import UserError
from nutq.settings.models import AcousticSettings, AugmentationSettings


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, round(16000 * seconds)).astype(np.float32)


@pytest.fixture(scope="module")
def model(tiny_whisper):
    return start_model(AcousticSettings(str(tiny_whisper)), units=5).eval()


def test_features_equal_whispers(model):
    expected = WhisperFeatureExtractor()(noise(1), sampling_rate=16000).input_features[0].T[:100]
    features = log_mel(torch.from_numpy(noise(1)), model.encoder.mel_filters)
    np.testing.assert_allclose(features, expected, atol=1e-4)


def test_the_encoder_equals_the_published_one_on_30_seconds(tiny_whisper):
    encoder = start_model(AcousticSettings(str(tiny_whisper)), 5).encoder
    features = torch.randn(1, 3000, 80)
    expected = WhisperModel.from_pretrained(tiny_whisper).encoder(features.mT).last_hidden_state
    torch.testing.assert_close(encoder(features, torch.tensor([3000])), expected, atol=1e-4, rtol=0)


def test_attention_ignores_padding(model):
    features = torch.randn(1, 80, 80)
    changed = torch.cat([features[:, :44], torch.randn(1, 36, 80)], 1)
    first, second = (model(x, torch.tensor([40]))[:, :20] for x in (features, changed))
    torch.testing.assert_close(first, second)


@pytest.mark.parametrize("seconds", [0, 0.01, 0.02, 0.07, 30, 30.02, 77.77])
def test_posteriors_of_any_length(model, seconds):
    log_probs = model.posteriors(noise(seconds)).log_probs
    assert log_probs.shape == (int(seconds * 50 + 1e-6), 5)
    np.testing.assert_allclose(np.exp(log_probs).sum(1), 1, atol=2e-3)


def test_saved_and_loaded(model, tmp_path):
    model.save(tmp_path)
    expected = model.posteriors(noise(1)).log_probs
    assert np.array_equal(AcousticModel.load(tmp_path).posteriors(noise(1)).log_probs, expected)


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(UserError, match=r"acoustic\.encoder"):
        start_model(AcousticSettings(str(tmp_path)), 5)


def test_tempo_stretches_time():
    ramp = torch.arange(100.0)[:, None].expand(100, 80)
    faster = augmented(ramp, 50, AugmentationSettings(time_mask_share=0))
    torch.testing.assert_close(faster, (2 * torch.arange(50.0) + 0.5)[:, None].expand(50, 80))
