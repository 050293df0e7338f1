"""A stream of samples cut into pieces of speech."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.partition.detectors import FRAME, Silero
from nutq.settings.partition import PartitionSettings


class Piece(NamedTuple):
    """Times are in seconds from the start of the stream."""

    start: float
    end: float
    samples: Samples


def speech_segments(
    blocks: Iterable[Samples], settings: PartitionSettings = PartitionSettings()
) -> Iterator[Piece]:
    """In order of time, and never overlapping."""
    pause, padding, longest = (
        round(seconds * SAMPLE_RATE / FRAME)
        for seconds in (settings.pause, settings.padding, settings.longest_piece)
    )
    detector, blocks = Silero(), iter(blocks)
    samples, scores, offset, ended = np.zeros(0, np.float32), np.zeros(0), 0, False
    while not ended:
        if (block := next(blocks, None)) is None:
            block, ended = np.zeros(0, np.float32), True
        samples = np.concatenate([samples, block])
        if len(new := samples[len(scores) * FRAME : len(samples) // FRAME * FRAME]):
            scores = np.concatenate([scores, detector(new.reshape(-1, FRAME))])
        while len(scores) > (0 if ended else 2 * longest):
            speech = np.flatnonzero(scores > 0.3 * settings.threshold)
            if not len(speech) or speech[0] > padding:
                stop = speech[0] - padding if len(speech) else len(scores) - padding * (not ended)
            else:
                stop = speech[np.argmax(np.diff(speech, append=1 << 30) > pause + padding)]
                stop = min(stop + 1 + padding, len(scores))
                if stop > longest:
                    stop = longest // 2 + np.argmin(scores[longest // 2 : longest])
                if scores[:stop].max() > settings.threshold:
                    times = (float(at * FRAME / SAMPLE_RATE) for at in (offset, offset + stop))
                    yield Piece(next(times), next(times), samples[: stop * FRAME].copy())
            samples, scores, offset = samples[stop * FRAME :], scores[stop:], offset + stop
