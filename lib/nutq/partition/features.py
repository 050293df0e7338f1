"""What is kept of a piece: sums over each quarter second, which add up to those of any speaker."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.partition.labels import traits_of

CEPSTRA = 20  # without the zeroth, which is only loudness
CELL_FRAMES = 16
_HOP, _WINDOW, _FILTERS = 256, 512, 48
CELL_SECONDS = CELL_FRAMES * _HOP / SAMPLE_RATE
_BLUR_HERTZ = 150  # narrower filters resolve harmonics, and a raised voice looks like another
_RANGE_DB = 28  # frames further below the piece's peaks tell of the room, not of the voice


class Cells(NamedTuple):
    moments: np.ndarray  # (cells, CEPSTRA + 1, CEPSTRA + 1): sums of [1, x] times its transpose
    traits: np.ndarray  # (cells, traits), from which the labels follow


def cells_of(samples: Samples) -> Cells:
    count = max(1, round(len(samples) / (CELL_FRAMES * _HOP)))
    length = count * CELL_FRAMES * _HOP + _WINDOW - _HOP
    samples = np.pad(samples[:length], (0, max(0, length - len(samples))))
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    window, filters, cosines = _transforms()
    powers = np.abs(np.fft.rfft(frames * window)) ** 2
    energies = powers[:, 3:].sum(axis=1)
    quiet, peak = np.percentile(energies, [15, 95])
    loud = energies > max(quiet, peak * 10 ** (-_RANGE_DB / 10))
    cepstra = np.log(powers @ filters + 1e-6 * peak + 1e-20) @ cosines
    weights = loud * _novelty(cepstra)
    rows = np.column_stack([np.ones(len(frames)), cepstra]) * np.sqrt(weights)[:, None]
    rows = rows.reshape(count, CELL_FRAMES, -1)
    traits = traits_of(samples, powers, loud).reshape(count, CELL_FRAMES, -1)
    return Cells(rows.mT @ rows, traits.sum(axis=1))


def _novelty(cepstra: np.ndarray) -> np.ndarray:
    """A held sound counts for little, or a long chanted vowel would pass for another voice."""
    envelopes = np.pad(cepstra[:, :12], ((3, 3), (0, 0)), "edge")
    return np.minimum(1, np.linalg.norm(envelopes[6:] - envelopes[:-6], axis=1) / 7) ** 3


@cache
def _transforms() -> tuple[np.ndarray, ...]:
    """The window, the mel filters and the cosine transform."""
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE) / 700)[:, None]
    edges, step = np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), _FILTERS + 2, retstep=True)
    filters = np.maximum(0, 1 - abs(mels - edges[1:-1]) / step)
    centres = 700 * np.expm1(edges[1:-1])
    filters = filters @ np.maximum(0, 1 - abs(centres[:, None] - centres) / _BLUR_HERTZ)
    angles = np.outer(np.arange(_FILTERS) + 0.5, np.arange(1, CEPSTRA + 1)) * np.pi / _FILTERS
    cosines = np.cos(angles) * np.sqrt(2 / _FILTERS)
    return tuple(array.astype(np.float32) for array in (np.hanning(_WINDOW), filters, cosines))
