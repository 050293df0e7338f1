"""Users' arrays as the samples that the models hear."""

from __future__ import annotations

import numpy as np
import soxr
from numpy.typing import ArrayLike

from nutq.corpus.audio import SAMPLE_RATE, Mixer, Samples
from nutq.errors import UserError

_MOST_CHANNELS = 32
_LOUDEST = 100.0  # floats beyond this were integers once


def mono_samples(array: ArrayLike, rate: int = SAMPLE_RATE, channels: int | None = None) -> Samples:
    """Floats between -1 and 1, or integers of 8 to 32 bits, as mono floats at 16 kHz.

    Of two axes the shorter has the channels. Along one axis, `channels` are interleaved."""
    try:
        samples = _floats(np.asarray(array))
    except ValueError:
        raise UserError("the audio is not an array; give the samples, and the rate apart") from None
    if not 1000 <= rate <= 1_000_000:
        raise UserError(f"{rate} is not a sampling rate in hertz")
    if samples.ndim == 1 and channels and channels > 0 and len(samples) % channels == 0:
        samples = samples.reshape(-1, channels)
    if samples.ndim == 2 and not samples.size:
        return samples.ravel()
    count = channels or min(samples.shape, default=0)
    if samples.ndim == 2 and count in samples.shape and count <= _MOST_CHANNELS:
        samples = Mixer().mono(samples if samples.shape[1] == count else samples.T)
    elif samples.ndim != 1 or channels:
        wanted = f"{channels} channels" if channels else "samples, or samples and channels"
        raise UserError(f"an array of the shape {samples.shape} does not hold {wanted}")
    if rate != SAMPLE_RATE:
        samples = soxr.resample(samples, rate, SAMPLE_RATE)
    return np.ascontiguousarray(samples)


def _floats(array: np.ndarray) -> Samples:
    if array.dtype.kind in "iu" and array.itemsize <= 4:
        half = 2.0 ** (8 * array.itemsize - 1)
        return array.astype(np.float32) / half - (array.dtype.kind == "u")
    if array.dtype.kind != "f":
        raise UserError(f"samples must be floats, or integers of up to 32 bits, not {array.dtype}")
    if not -_LOUDEST <= array.min(initial=0) <= array.max(initial=0) <= _LOUDEST:
        raise UserError("samples that are floats must be numbers between -1 and 1")
    return array.astype(np.float32, copy=False)
