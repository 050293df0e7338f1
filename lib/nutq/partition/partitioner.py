"""The speakers' turns in the pieces of one recording."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from nutq.corpus.audio import Sound, blocks_of
from nutq.partition.pieces import Piece, speech_segments
from nutq.settings.partition import PartitionSettings


@dataclass(frozen=True)
class Turn:
    """Seconds from the start of the stream. A turn lies within one piece."""

    start: float
    end: float
    speaker: str  # speaker1, speaker2, ... in the order in which they first speak
    gender: Literal["male", "female", "unknown"]
    bandwidth: Literal["wide", "narrow"]


class Partitioner:
    """Add each piece as it passes, in order, and ask for the turns at the end."""

    def __init__(self, settings: PartitionSettings | None = None) -> None:
        self.settings = settings or PartitionSettings()
        self._spans: list[tuple[float, float]] = []

    def add(self, piece: Piece) -> None:
        self._spans.append((piece.start, piece.end))

    def turns(self) -> list[Turn]:
        """In order of time. Together they cover the pieces exactly."""
        return [Turn(start, end, "speaker1", "unknown", "wide") for start, end in self._spans]


def partition(audio: Sound, settings: PartitionSettings | None = None) -> list[Turn]:
    partitioner = Partitioner(settings)
    for piece in speech_segments(blocks_of(audio), settings):
        partitioner.add(piece)
    return partitioner.turns()
