import numpy as np
import pytest
import torch

from nutq.acoustic.model import featurize
from nutq.acoustic.pretrained import start_model
from nutq.lexicon.units import LetterUnits
from nutq.settings.acoustic import AcousticSettings


@pytest.fixture(scope="module")
def model(tiny_whisper):
    return start_model(AcousticSettings(str(tiny_whisper)), LetterUnits()).eval()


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
