"""Gender and bandwidth, each by a fixed rule on sums over a speaker's frames."""

from __future__ import annotations

from typing import Literal

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from nutq.corpus.audio import SAMPLE_RATE, Samples

Gender = Literal["male", "female", "unknown"]
Bandwidth = Literal["wide", "narrow"]

TRAITS = 5
_LOW_PITCH, _HIGH_PITCH, _HELD_PITCH, _LOW_BAND, _HIGH_BAND = range(TRAITS)
_DIVIDING_PITCH = 175  # Hz
_CHANTED = 0.3  # of voiced frames hold their pitch for 160 ms; in speech, about a tenth do
_NARROW = 1e-5  # of the telephone band's power, at most, lies above that band
_PITCH_RATE, _PITCH_WINDOW = 4000, 192
_LAGS = np.arange(SAMPLE_RATE // 450, SAMPLE_RATE // 65)


def traits_of(samples: Samples, powers: np.ndarray, loud: np.ndarray) -> np.ndarray:
    """A row for each frame, of which `powers` (frames, bins) are the spectra."""
    pitches = np.zeros(len(powers))
    chosen = 2 * np.flatnonzero(loud[::2])
    pitches[chosen] = pitches_at(samples, (chosen + 1) * len(samples) // (len(powers) + 1))
    voiced = pitches > 0
    held = voiced & (abs(pitches - np.roll(pitches, 10)) < 0.02 * pitches)
    high = pitches > _DIVIDING_PITCH
    hertz = np.linspace(0, SAMPLE_RATE / 2, powers.shape[1])
    bands = np.column_stack([(hertz > 300) & (hertz < 3400), (hertz > 4300) & (hertz < 7000)])
    return np.column_stack([voiced & ~high, high, held, powers @ bands.astype(np.float32)])


def pitches_at(samples: Samples, centres: np.ndarray) -> np.ndarray:
    """In Hz, or 0 where there is no voice: the peak of the normalized autocorrelation."""
    slow = np.pad(soxr.resample(samples, SAMPLE_RATE, _PITCH_RATE, "LQ"), _PITCH_WINDOW // 2)
    frames = sliding_window_view(slow, _PITCH_WINDOW)[centres * _PITCH_RATE // SAMPLE_RATE]
    window = np.hanning(_PITCH_WINDOW).astype(np.float32)
    frames = frames - frames.mean(axis=1, keepdims=True)
    fits = _autocorrelation(frames * window) / _autocorrelation(window[None])
    best = (fits - 0.06 * np.log2(_LAGS)).argmax(axis=1)  # twice the period fits as well
    voiced = (fits[np.arange(len(fits)), best] > 0.6) & (best > 0)
    return np.where(voiced, SAMPLE_RATE / _LAGS[best], 0)


def _autocorrelation(frames: np.ndarray) -> np.ndarray:
    """At `_LAGS`: the longer inverse transform interpolates."""
    lags = np.fft.irfft(np.abs(np.fft.rfft(frames, 256)) ** 2, 256 * SAMPLE_RATE // _PITCH_RATE)
    return lags[:, _LAGS] / (lags[:, :1] + 1e-20)


def gender_of(traits: np.ndarray) -> Gender:
    """By the median pitch. Men chant as high as women speak, so high chanting tells nothing."""
    low, high, held = traits[[_LOW_PITCH, _HIGH_PITCH, _HELD_PITCH]]
    if low > high:
        return "male"
    return "female" if held < _CHANTED * (low + high) else "unknown"


def bandwidth_of(traits: np.ndarray) -> Bandwidth:
    return "narrow" if traits[_HIGH_BAND] < _NARROW * traits[_LOW_BAND] else "wide"
