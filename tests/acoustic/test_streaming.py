import numpy as np
import pytest

from nutq.acoustic.encoders.base import FRAME_SAMPLES
from nutq.acoustic.model import MAX_FRAMES
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.streaming import hear_in_blocks


@pytest.mark.parametrize("frames", [0, 7, MAX_FRAMES, MAX_FRAMES + 1, 5000])
def test_each_frame_is_kept_once_and_no_window_is_too_long(frames):
    samples, windows = np.arange(frames * FRAME_SAMPLES + 5, dtype=np.float32), []

    def listen(window):
        windows.append(len(window) // FRAME_SAMPLES)
        return Posteriors(window[::FRAME_SAMPLES][: windows[-1], None] / FRAME_SAMPLES)

    assert hear_in_blocks(samples, listen).log_probs[:, 0].tolist() == list(range(frames))
    assert max(windows) <= MAX_FRAMES
    assert (len(windows) == 1) == (frames <= MAX_FRAMES)
