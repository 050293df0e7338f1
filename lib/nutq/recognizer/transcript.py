"""What recognition returns: text, and when and how surely each word was heard."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nutq.acoustic.model import FRAME_RATE
from nutq.lexicon.units import Units


class RecognizedWord(NamedTuple):
    text: str
    start: float  # seconds
    end: float
    confidence: float  # the probability that its letters are right


class Transcript(str):
    """The text, which also has its `words`."""

    words: tuple[RecognizedWord, ...]

    def __new__(cls, words: Sequence[RecognizedWord]) -> Transcript:
        transcript = super().__new__(cls, " ".join(word.text for word in words))
        transcript.words = tuple(words)
        return transcript

    def __getnewargs__(self) -> tuple[tuple[RecognizedWord, ...]]:  # type: ignore[override]
        return (self.words,)


def timed_transcript(texts: Iterable[str], arcs: np.ndarray, confidences: np.ndarray) -> Transcript:
    """Words with the times of their lattice arcs, which are cut where they overlap."""
    edges = np.column_stack([arcs["start"], arcs["end"]]).ravel()
    times = (np.maximum.accumulate(edges) / FRAME_RATE).reshape(-1, 2).tolist()
    words = zip(texts, times, confidences.tolist(), strict=True)
    return Transcript(
        [RecognizedWord(text, start, end, sure) for text, (start, end), sure in words]
    )


def greedy_words(log_probs: np.ndarray, units: Units) -> Iterator[RecognizedWord]:
    """The likeliest unit of each frame. A word is as sure as its least sure frame."""
    best = log_probs.argmax(1)
    cuts = [-1, *np.flatnonzero(best == units.boundary).tolist(), len(best)]
    for before, after in pairwise(cuts):
        sounds = before + 1 + np.flatnonzero(best[before + 1 : after] != units.blank)
        if len(sounds):
            start, end = int(sounds[0]), int(sounds[-1]) + 1
            ids = best[start:end]
            if text := units.read(ids[np.diff(ids, prepend=-1) != 0].tolist()):
                confidence = float(np.exp(log_probs[start:end].max(1).min()))
                yield RecognizedWord(text, start / FRAME_RATE, end / FRAME_RATE, confidence)


def spread_words(text: str, start: float, end: float, confidence: float) -> list[RecognizedWord]:
    """For text that has only one time and confidence: each word's share goes by its length."""
    words = text.split()
    sizes = np.cumsum([0, *map(len, words)])
    edges = (start + (end - start) * sizes / max(1, sizes[-1])).tolist()
    spans = zip(words, pairwise(edges), strict=True)
    return [RecognizedWord(word, *span, confidence) for word, span in spans]
