"""The speakers' turns in the pieces of one recording."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from nutq.corpus.audio import Sound, blocks_of
from nutq.partition.features import CELL_SECONDS, CEPSTRA, Cells, cells_of
from nutq.partition.gaussians import Background, resegment
from nutq.partition.labels import TRAITS, Bandwidth, Gender, bandwidth_of, gender_of
from nutq.partition.pieces import Piece, speech_segments
from nutq.settings.partition import PartitionSettings

# Clustering takes quadratic time, so pieces are clustered in batches, each with the voices so far.
_BATCH_PIECES, _BATCH_CELLS = 120, 2000
_MOST_VOICES = 150  # that can be known again

_Span = tuple[float, float, float]  # start, end, and the start of its piece


@dataclass(frozen=True)
class Turn:
    """Seconds from the start of the stream. A turn lies within one piece."""

    start: float
    end: float
    speaker: str  # speaker1, speaker2, ... in the order in which they first speak
    gender: Gender
    bandwidth: Bandwidth


@dataclass
class _Voice:
    moments: np.ndarray = field(default_factory=lambda: np.zeros((CEPSTRA + 1, CEPSTRA + 1)))
    traits: np.ndarray = field(default_factory=lambda: np.zeros(TRAITS))
    spans: list[_Span] = field(default_factory=list)

    def absorb(self, other: _Voice) -> None:
        self.moments += other.moments
        self.traits += other.traits
        self.spans += other.spans


class Partitioner:
    """Add each piece as it passes, in order, and ask for the turns at the end."""

    def __init__(self, settings: PartitionSettings | None = None) -> None:
        self._threshold = (settings or PartitionSettings()).speaker_distance
        self._batch: list[tuple[float, float, Cells]] = []
        self._background = Background()
        self._voices: list[_Voice] = []
        self._forgotten: list[_Voice] = []

    def add(self, piece: Piece) -> None:
        self._batch.append((piece.start, piece.end, cells_of(piece.samples)))
        cells = sum(len(cells.moments) for *_, cells in self._batch)
        if len(self._batch) >= _BATCH_PIECES or cells >= _BATCH_CELLS:
            self._settle()

    def turns(self) -> list[Turn]:
        """In order of time. Together they cover the pieces exactly."""
        if self._batch:
            self._settle()
        turns = []
        voices = sorted(self._forgotten + self._voices, key=lambda voice: min(voice.spans))
        for number, voice in enumerate(voices, 1):
            labels = f"speaker{number}", gender_of(voice.traits), bandwidth_of(voice.traits)
            turns += [Turn(start, end, *labels) for start, end in _joined(voice.spans)]
        return sorted(turns, key=lambda turn: turn.start)

    def _settle(self) -> None:
        """Changes, clusters, resegmentation, and clusters again."""
        background, pieces = self._background, [cells.moments for *_, cells in self._batch]
        background.fit(pieces)
        segments = [
            _Voice(segment.sum(axis=0))
            for cells in pieces
            for segment in np.split(cells, background.changes(cells, self._threshold))
        ]
        first = self._merged([_Voice(voice.moments.copy()) for voice in self._voices] + segments)
        scorers = background.scorers(np.array([voice.moments for voice in first]))
        heard = [_Voice() for _ in first]
        for start, end, (moments, traits) in self._batch:
            path = resegment(moments, scorers)
            borders = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
            for begin, stop in pairwise(borders):
                until = end if stop == len(path) else start + stop * CELL_SECONDS
                span = start + begin * CELL_SECONDS, until, start
                sums = moments[begin:stop].sum(axis=0), traits[begin:stop].sum(axis=0)
                heard[path[begin]].absorb(_Voice(*sums, [span]))
        voices = self._merged(self._voices + [voice for voice in heard if voice.spans])
        # Those that spoke least, and longest ago, are the first to be forgotten.
        voices.sort(key=lambda voice: (1 + end - max(voice.spans)[1]) / (1 + voice.moments[0, 0]))
        self._voices, self._batch = voices[:_MOST_VOICES], []
        self._forgotten += [
            _Voice(np.zeros(0), voice.traits, voice.spans) for voice in voices[_MOST_VOICES:]
        ]

    def _merged(self, voices: list[_Voice]) -> list[_Voice]:
        moments = np.array([voice.moments for voice in voices])
        labels = self._background.clusters(moments, self._threshold)
        for index, label in enumerate(labels):
            if index != label:
                voices[label].absorb(voices[index])
        return [voices[label] for label in np.unique(labels)]


def partition(audio: Sound, settings: PartitionSettings | None = None) -> list[Turn]:
    partitioner = Partitioner(settings)
    for piece in speech_segments(blocks_of(audio), settings):
        partitioner.add(piece)
    return partitioner.turns()


def _joined(spans: list[_Span]) -> list[tuple[float, float]]:
    """Voices that were merged late may have taken turns within a piece."""
    joined: list[tuple[float, float]] = []
    for start, end, piece in sorted(spans):
        continues = start != piece and joined and joined[-1][1] == start
        joined.append((joined.pop()[0] if continues else start, end))
    return joined
