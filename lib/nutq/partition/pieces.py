"""A stream of samples cut into pieces of speech."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.partition.detectors import DETECTORS, FRAME, FRAME_RATE, levels_of
from nutq.settings.partition import PartitionSettings

_CHUNK = 512 * FRAME  # samples scored at once
_FAINT = 0.3  # of the threshold: a score above this continues speech, but does not prove it
_FEWEST_FRAMES = 4  # above the threshold in one run of a piece; a click has fewer
_STEADY_DB = 0.7  # between a run's quartiles. Tones fool the detector, but no voice is this even
_HELD_FRAMES = round(6 * FRAME_RATE)  # the detector gives up on a chanted vowel before it ends
_HELD_DB = 10  # such a vowel stays this close to the level of the speech before it


class Piece(NamedTuple):
    """Times are in seconds from the start of the stream."""

    start: float
    end: float
    samples: Samples


def speech_segments(
    blocks: Iterable[Samples], settings: PartitionSettings | None = None
) -> Iterator[Piece]:
    """In order of time, and never overlapping. The blocks' sizes do not change the result."""
    cutter = _Cutter(settings or PartitionSettings())
    waiting = np.zeros(0, np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block], dtype=np.float32)
        while len(waiting) >= _CHUNK:
            yield from cutter.pieces(waiting[:_CHUNK], last=False)
            waiting = waiting[_CHUNK:]
    yield from cutter.pieces(waiting, last=True)


class _Cutter:
    """Holds the end of the stream that is not yet settled. Positions are frames of that."""

    def __init__(self, settings: PartitionSettings) -> None:
        self.detector, self.threshold = DETECTORS[settings.detector](), settings.threshold
        self.pause = round(settings.pause * FRAME_RATE)
        self.padding = round(settings.padding * FRAME_RATE)
        self.longest = int(settings.longest_piece * FRAME_RATE)
        self.samples, self.scores, self.levels = np.zeros(0, np.float32), np.zeros(0), np.zeros(0)
        self.dropped = 0  # frames of the stream before these
        self.given = 0  # frames of these that earlier pieces have covered

    def pieces(self, chunk: Samples, last: bool) -> Iterator[Piece]:
        self._append(chunk)
        settled = len(self.scores) - (0 if last else _HELD_FRAMES + self.pause + 2 * self.padding)
        needed, ended = settled - self.padding, 0
        for start, stop in self._spans():
            start = max(start, self.given)
            while min(stop, settled) - start > self.longest:
                yield self._piece(start, start := self._weakest(start, stop))
            if stop > settled:
                needed = max(ended, start - self.longest)  # what is left is judged in its context
                break
            if stop > start:
                yield self._piece(start, ended := stop)
        self._drop(max(needed, ended))

    def _append(self, chunk: Samples) -> None:
        if len(chunk):
            frames = np.pad(chunk, (0, -len(chunk) % FRAME), "symmetric").reshape(-1, FRAME)
            self.samples = np.concatenate([self.samples, chunk])
            self.scores = np.concatenate([self.scores, self.detector(frames)])
            self.levels = np.concatenate([self.levels, levels_of(frames)])

    def _drop(self, frames: int) -> None:
        self.samples = self.samples[frames * FRAME :]
        self.scores, self.levels = self.scores[frames:], self.levels[frames:]
        self.dropped += frames
        self.given = max(0, self.given - frames)

    def _piece(self, start: int, stop: int) -> Piece:
        self.given = stop
        samples, first = self.samples[start * FRAME : stop * FRAME], (self.dropped + start) * FRAME
        return Piece(first / SAMPLE_RATE, (first + len(samples)) / SAMPLE_RATE, samples.copy())

    def _spans(self) -> list[list[int]]:
        """Runs of speech, joined over short pauses, and padded as far as their neighbours allow."""
        joined: list[list[int]] = []
        for start, stop, sure in self._runs():
            if joined and start - joined[-1][1] < self.pause:
                joined[-1][1:] = max(stop, joined[-1][1]), max(sure, joined[-1][2])
            else:
                joined.append([start, stop, sure])
        spans = np.array([(start, stop) for start, stop, sure in joined if sure >= _FEWEST_FRAMES])
        if not len(spans):
            return []
        borders = np.array([0, *(spans[:-1, 1] + spans[1:, 0]) // 2, len(self.scores)])[:, None]
        padded = spans + np.array([-self.padding, self.padding])
        return padded.clip(borders[:-1], borders[1:]).tolist()

    def _runs(self) -> Iterator[tuple[int, int, int]]:
        """Each with its number of frames above the threshold."""
        edges = np.diff(self.scores > _FAINT * self.threshold, prepend=False, append=False)
        for start, stop in np.flatnonzero(edges).reshape(-1, 2).tolist():
            if not (sure := int(np.count_nonzero(self.scores[start:stop] > self.threshold))):
                continue
            quartiles = (stop - start) * np.arange(1, 4) // 4
            low, middle, high = np.sort(self.levels[start:stop])[quartiles]
            if high - low > _STEADY_DB:
                yield start, stop + self._held(stop, middle), sure

    def _held(self, stop: int, level: float) -> int:
        """The frames until the sound after a run falls, or is speech again. One that does neither
        in time is no vowel, and adds nothing."""
        over = (self.levels[stop:] < level - _HELD_DB) | (self.scores[stop:] > self.threshold)
        return int(np.append(over, True)[:_HELD_FRAMES].argmax())

    def _weakest(self, start: int, stop: int) -> int:
        """Where to cut a span that is too long, leaving no scrap on either side."""
        first, last = start + self.longest // 3, min(start + self.longest, stop - self.longest // 6)
        strength = self.scores[first:last] + self.levels[first:last] / 30
        return first + 2 + int(np.convolve(strength, np.ones(5), "valid").argmin())
