import numpy as np
import pytest
import torch

from nutq.acoustic.model import AcousticModel, featurize
from nutq.acoustic.pretrained import start_model
from nutq.lexicon.units import LetterUnits
from nutq.settings.acoustic import AcousticSettings


@pytest.fixture(scope="module")
def model(tiny_whisper):
    return start_model(AcousticSettings(str(tiny_whisper), context=8), LetterUnits()).eval()


def test_a_long_recording_is_heard_in_windows_with_context(model, noise):
    samples = noise(77.77)
    log_probs = model.posteriors(samples).log_probs
    assert len(log_probs) == 3888
    for window, first, last in ((0, 0, 1200), (1050, 1200, 2400), (2388, 3600, 3888)):
        alone = model.posteriors(samples[320 * window : 320 * (window + 1500)]).log_probs
        assert np.array_equal(log_probs[first:last], alone[first - window : last - window])


def test_fewer_frames_raise_the_tempo(model, noise):
    samples = torch.tensor(noise(2))
    (own, faster), lengths = featurize(model.encoder, [samples, samples], [100, 50])
    assert lengths.tolist() == [200, 100]
    torch.testing.assert_close(faster[:100], (own[::2] + own[1::2]) / 2)
    assert not faster[100:].any()


@torch.no_grad()
def test_the_context_hears_no_padding_and_is_saved(model, noise, tmp_path):
    utterances = [torch.tensor(noise(seconds)) for seconds in (0.42, 1)]
    model.save(tmp_path)
    loaded = AcousticModel.for_inference(tmp_path, "float32")
    alone = model(*featurize(model.encoder, utterances[:1], [21]))[0]
    padded = loaded(*featurize(model.encoder, utterances, [21, 50]))[0, :21]
    assert loaded.head.in_features == 8
    torch.testing.assert_close(padded, alone, atol=1e-4, rtol=0)
