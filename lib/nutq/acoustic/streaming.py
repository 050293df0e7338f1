"""The posteriors of a long recording, without all its samples in memory."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from nutq.acoustic.encoders.base import FRAME_SAMPLES
from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Samples, Sound, blocks_of
from nutq.progress import progress

_CONTEXT = 3 * FRAME_RATE  # heard, but not kept, on each side of a window
_STEP = MAX_FRAMES - 2 * _CONTEXT


def hear_in_blocks(audio: Sound, listen: Callable[[Samples], Posteriors]) -> Posteriors:
    """Audio that fits the encoder is heard whole."""
    samples, kept, first = np.zeros(0, np.float32), [], 0
    for block in progress(blocks_of(audio), "listening"):
        samples = np.concatenate([samples, block])
        while len(samples) // FRAME_SAMPLES > MAX_FRAMES:
            kept.append(listen(samples[: MAX_FRAMES * FRAME_SAMPLES]).log_probs[first:-_CONTEXT])
            samples, first = samples[_STEP * FRAME_SAMPLES :], _CONTEXT
    return Posteriors(np.concatenate([*kept, listen(samples).log_probs[first:]]))
