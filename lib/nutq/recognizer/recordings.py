"""Audio of any length, read once: its pieces of speech, and their words put together again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from nutq.corpus.audio import SAMPLE_RATE, Samples, Sound, blocks_of
from nutq.partition import Partitioner, Piece, Turn, speech_segments
from nutq.recognizer.transcript import RecognizedWord, Segment, Transcript
from nutq.settings.partition import PartitionSettings

SHORT_SECONDS = 30  # as much as the acoustic model hears at once


class Said(NamedTuple):
    """What was heard in a piece, with times from its start."""

    start: float
    transcript: Transcript


class Recording:
    """A short clip is one piece, whole, or none if it has no speech. Longer audio is cut at its
    pauses, and what is not speech is left out."""

    def __init__(self, audio: Sound) -> None:
        self._samples = 0
        self._blocks, self._head = self._counted(blocks_of(audio)), [np.zeros(0, np.float32)]
        for block in self._blocks:
            self._head.append(block)
            if not self.is_short:
                break

    @property
    def is_short(self) -> bool:
        return self._samples <= SHORT_SECONDS * SAMPLE_RATE

    @property
    def duration(self) -> float:
        """Of as much as has been read."""
        return self._samples / SAMPLE_RATE

    def pieces(
        self, settings: PartitionSettings, partitioner: Partitioner | None
    ) -> Iterator[Piece]:
        """The partitioner is given the speech as it passes."""
        speech = speech_segments(chain(self._head, self._blocks), settings)
        if partitioner:
            speech = _shown_to(partitioner, speech)
        if not self.is_short:
            yield from speech
        elif list(speech) if partitioner else next(speech, None):
            yield Piece(0.0, self.duration, np.concatenate(self._head))

    def _counted(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        for block in blocks:
            self._samples += len(block)
            yield block


def joined(said: Iterable[Said], turns: Sequence[Turn], duration: float) -> Transcript:
    """A segment for each piece, and a new one wherever its speaker changes."""

    def labels(word: RecognizedWord) -> tuple[str | None, ...]:
        if not turns:
            return None, None, None
        turn = turn_of(turns, word.start, word.end)
        return turn.speaker, turn.gender, turn.bandwidth

    segments = (
        Segment(tuple(word._replace(speaker=speaker) for word in words), gender, bandwidth)
        for start, transcript in said
        for (speaker, gender, bandwidth), words in groupby(transcript.shifted(start).words, labels)
    )
    return Transcript.of(segments, duration)


def turn_of(turns: Sequence[Turn], start: float, end: float) -> Turn:
    """The turn that has the most of this stretch, or else lies nearest to it."""
    first, last = (bisect_right(turns, time, key=lambda turn: turn.start) for time in (start, end))
    near = turns[max(0, first - 1) : last + 1]
    return max(near, key=lambda turn: min(turn.end, end) - max(turn.start, start))


def _shown_to(partitioner: Partitioner, pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        partitioner.add(piece)
        yield piece
