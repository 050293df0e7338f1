"""Random changes to an utterance that leave its transcript true."""

from __future__ import annotations

import math
import random

import numpy as np
import soxr
import torch
from scipy import fft

from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.settings.acoustic import AugmentationSettings

_TIME_MASK_SECONDS = 0.12  # about one sound, so that a masked letter can still be told
_FREQUENCY_MASKS = 2
_GAIN = 10.0  # in dB, either way
_SNR_RANGE = 30.0
_DECAY_SECONDS = (0.15, 0.7)  # of a room, by 60 dB
_ECHO_LEVELS = (-12.0, 0.0)  # in dB, against the direct sound
_LOW_EDGES, _HIGH_EDGES = (50.0, 400.0), (3000.0, 7500.0)  # in Hz


def draw_tempo(settings: AugmentationSettings) -> float:
    return _log_uniform(settings.slowest_tempo, settings.fastest_tempo)


def distorted(samples: Samples, settings: AugmentationSettings) -> Samples:
    """Another voice, room, channel and level. Pitch also changes the length, which the stretching
    of the features then sets right."""
    if (pitch := _log_uniform(settings.lowest_pitch, settings.highest_pitch)) != 1:
        samples = soxr.resample(samples, SAMPLE_RATE * pitch, SAMPLE_RATE, "LQ")
    in_a_room, band_limited, noisy = (
        random.random() < share
        for share in (settings.reverberation, settings.bandwidth, settings.noise)
    )
    if in_a_room or band_limited or noisy:
        size = fft.next_fast_len(len(samples) + SAMPLE_RATE, real=True)
        spectrum = fft.rfft(samples, size)
        hertz = np.linspace(0, SAMPLE_RATE / 2, len(spectrum), dtype=np.float32)
        if in_a_room:
            spectrum *= fft.rfft(_room_response(), size)
        if noisy:
            snr = settings.lowest_snr + random.uniform(0, _SNR_RANGE)
            # The noise also fills the transform's padding, where the speech has no energy.
            level = _amplitude(-snr) * _norm(spectrum) * math.sqrt(size / len(samples))
            spectrum += level * _coloured_noise(hertz)
        if band_limited:
            spectrum *= _band(hertz)
        samples = fft.irfft(spectrum, size)[: len(samples)]
    return samples * np.float32(_amplitude(random.uniform(-_GAIN, _GAIN)))


def masked(
    features: torch.Tensor, steps_a_second: int, spectral: bool, settings: AugmentationSettings
) -> torch.Tensor:
    """SpecAugment on (steps, bins) features."""
    features, mean = features.clone(), features.mean()
    widest = round(_TIME_MASK_SECONDS * steps_a_second)
    for _ in range(int(settings.time_mask_share * len(features) / widest + random.random())):
        features[_stretch(len(features), widest)] = mean
    for _ in range(_FREQUENCY_MASKS * spectral):
        features[:, _stretch(features.shape[1], settings.frequency_mask)] = mean
    return features


def _stretch(size: int, widest: int) -> slice:
    start = random.randrange(size)
    return slice(start, start + random.randint(0, widest))


def _room_response() -> np.ndarray:
    """The direct sound, then noise that dies away."""
    steps = round(random.uniform(*_DECAY_SECONDS) * SAMPLE_RATE)
    response = np.random.randn(steps) * np.logspace(0, -3, steps)
    response *= _amplitude(random.uniform(*_ECHO_LEVELS)) / _norm(response)
    response[0] = 1
    return (response / _norm(response)).astype(np.float32)


def _coloured_noise(hertz: np.ndarray) -> np.ndarray:
    """A spectrum of norm 1, anywhere from white to brown."""
    white = torch.randn(len(hertz), dtype=torch.complex64).numpy()
    noise = white * (hertz + 50) ** -random.random()
    return noise / _norm(noise)


def _band(hertz: np.ndarray) -> np.ndarray:
    low, high = _log_uniform(*_LOW_EDGES), _log_uniform(*_HIGH_EDGES)
    return hertz**2 / (hertz**2 + low**2) / (1 + (hertz / high) ** 16)


def _norm(values: np.ndarray) -> float:
    return math.sqrt(np.square(np.abs(values)).sum())  # BLAS would start threads beside torch's


def _amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def _log_uniform(lowest: float, highest: float) -> float:
    return math.exp(random.uniform(math.log(lowest), math.log(highest)))
