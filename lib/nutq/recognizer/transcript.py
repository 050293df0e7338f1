"""What recognition returns: text, and when and how surely each word was heard."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from nutq.acoustic.encoders.base import FRAME_SAMPLES
from nutq.acoustic.model import FRAME_RATE
from nutq.corpus.audio import Samples
from nutq.lexicon.units import Units
from nutq.text import strip_marks

_QUIET_DB = 30  # below a word's loudest frame


class RecognizedWord(NamedTuple):
    text: str
    start: float  # seconds
    end: float
    confidence: float  # the probability that its letters are right
    speaker: str | None = None


class Segment(NamedTuple):
    """One speaker's words, with no long pause among them. It has at least one."""

    words: tuple[RecognizedWord, ...]
    gender: str | None = None
    bandwidth: str | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end

    @property
    def speaker(self) -> str | None:
        return self.words[0].speaker


class Transcript(str):
    """The text, which also has its `words`, the same in `segments`, and the audio's `duration`."""

    words: tuple[RecognizedWord, ...]
    segments: tuple[Segment, ...]
    duration: float  # seconds

    def __new__(cls, words: Sequence[RecognizedWord]) -> Transcript:
        """Of one segment, which ends the audio."""
        transcript = super().__new__(cls, " ".join(word.text for word in words))
        transcript.words = tuple(words)
        transcript.segments = (Segment(transcript.words),) if words else ()
        transcript.duration = words[-1].end if words else 0.0
        return transcript

    def __getnewargs__(self) -> tuple[tuple[RecognizedWord, ...]]:  # type: ignore[override]
        return (self.words,)

    @classmethod
    def of(cls, segments: Iterable[Segment], duration: float) -> Transcript:
        segments = tuple(segments)
        transcript = cls([word for segment in segments for word in segment.words])
        transcript.segments, transcript.duration = segments, duration
        return transcript

    def shifted(self, seconds: float) -> Transcript:
        """As if so much silence had come before the audio."""
        words = (w._replace(start=w.start + seconds, end=w.end + seconds) for w in self.words)
        return self._with(words, self.duration + seconds)

    def respelt(self, forms: Iterable[str]) -> Transcript:
        """With another form for each word."""
        pairs = zip(self.words, forms, strict=True)
        return self._with(iter([word._replace(text=form) for word, form in pairs]), self.duration)

    def spoken_by(self, speaker: str) -> Transcript:
        return self._with((word._replace(speaker=speaker) for word in self.words), self.duration)

    def tightened(self, samples: Samples) -> Transcript:
        """Without the quiet at each word's ends. CTC often writes a first letter as soon as the
        audio begins, and a last mark only when it ends."""
        whole = len(samples) // FRAME_SAMPLES * FRAME_SAMPLES
        powers = samples[:whole].reshape(-1, FRAME_SAMPLES).var(1)

        def tight(word: RecognizedWord) -> RecognizedWord:
            first = round(word.start * FRAME_RATE)
            if not len(own := powers[first : round(word.end * FRAME_RATE)]):
                return word
            loud = first + np.flatnonzero(own >= own.max() * 10 ** (-_QUIET_DB / 10))
            return word._replace(
                start=int(loud[0]) / FRAME_RATE, end=int(loud[-1] + 1) / FRAME_RATE
            )

        return self._with(map(tight, self.words), self.duration)

    def without_marks(self) -> Transcript:
        return self.respelt(strip_marks(word.text) for word in self.words)

    def _with(self, words: Iterator[RecognizedWord], duration: float) -> Transcript:
        segments = (s._replace(words=tuple(islice(words, len(s.words)))) for s in self.segments)
        return Transcript.of(segments, duration)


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
