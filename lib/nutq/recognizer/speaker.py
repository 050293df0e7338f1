"""Recognition that adapts to one speaker, from the words that it is sure of."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from math import ceil
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from nutq.acoustic.adaptation import UNSURE, Guessed, SpeakerTransform, fit_transform
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import SAMPLE_RATE, Clip, Samples, Sound, blocks_of
from nutq.errors import UserError
from nutq.progress import progress
from nutq.recognizer.transcript import RecognizedWord, Transcript
from nutq.tables import Row

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer

LEAST_SECONDS = 10  # less speech than this is not worth the fitting
_PIECE_SECONDS = 20  # longer speech is learnt from in pieces of about this length
_MARGIN_SECONDS = 0.5


class Speaker:
    def __init__(self, recognizer: Recognizer) -> None:
        self._model, self._settings = recognizer.model, recognizer.model.tuning.adaptation
        self._transform = SpeakerTransform.identity(self._model.acoustic)
        self._heard: list[Sound] = []
        self.recognizer = recognizer.with_model(self._model, self._transform)

    def adapt(self, speech: Sound | Iterable[Sound], passes: int = 1) -> Speaker:
        """Refine the transform with more of this speaker's speech. Each pass recognizes the latest
        of it as the transform stands, and fits the transform to the words that are sure."""
        if isinstance(speech, str | PathLike | Clip | np.ndarray):
            speech = [speech]
        heard, latest = [*self._heard, *speech], []
        room = round(self._settings.seconds * SAMPLE_RATE)
        for audio in reversed(heard):
            if room > 0:
                latest.append(_ending(audio, room))
                room -= len(latest[-1])
        self._heard = heard[len(heard) - len(latest) :]
        for _ in range(passes):
            self.learn((samples, self.recognizer.recognize(samples)) for samples in latest)
        return self

    def learn(self, recognized: Iterable[tuple[Samples, Transcript]]) -> bool:
        """Fit the transform to as much of this speech as the settings allow, and tell whether
        there was enough. Less speech gets fewer steps, so the cost follows its length."""
        settings, seconds, guesses = self._settings, 0.0, list[Guessed]()
        for samples, transcript in recognized:
            guesses += _guesses(samples, transcript, settings.least_confidence)
            if (seconds := seconds + len(samples) / SAMPLE_RATE) >= settings.seconds:
                break
        if not guesses or seconds < min(LEAST_SECONDS, settings.seconds):
            return False
        steps = ceil(settings.steps * min(1, seconds / settings.seconds))
        with self.recognizer.turn:
            model, units = self._model.differentiable_acoustic, self._model.units
            fit_transform(self._transform, model, units, guesses, replace(settings, steps=steps))
        return True

    def listen(self, audio: Sound) -> Posteriors:
        """Adapted posteriors, which can stand for the audio in any call of the recognizer."""
        return self.recognizer.listen(audio)

    def transcribe(self, audio: Sound, **options: Any) -> Transcript:
        """With the options of `Recognizer.transcribe`."""
        return self.recognizer.transcribe(audio, **options)


def speaker_of(row: Row) -> str:
    """A row that names no speaker is one by itself."""
    return row.get("speaker") or f"id {row['id']}"


def adapted_speakers(
    recognizer: Recognizer, rows: Sequence[Row], passes: int, group: Mapping[str, str] | None = None
) -> dict[str, Speaker]:
    """Each starts from the model of their first row's group. A bad row is passed over here, and
    reported when it is transcribed."""
    speakers: dict[str, Speaker] = {}
    clips: dict[str, list[Clip]] = defaultdict(list)
    for row in rows:
        if (name := speaker_of(row)) not in speakers:
            speakers[name] = Speaker(recognizer.groups.choose(group or {}, row))
        with suppress(UserError, OSError):
            _ending(clip := Clip.from_row(row), 1)
            clips[name].append(clip)
    for name in progress(clips, "adapting"):
        speakers[name].adapt(clips[name], passes)
    return speakers


def _ending(audio: Sound, size: int) -> Samples:
    """The last samples, with no more than these in memory."""
    blocks, held = deque([np.zeros(0, np.float32)]), 0
    for block in blocks_of(audio):
        blocks.append(block)
        held += len(block)
        while held - len(blocks[0]) >= size:
            held -= len(blocks.popleft())
    return np.concatenate(blocks)[-size:]


def _guesses(samples: Samples, transcript: Transcript, least: float) -> Iterator[Guessed]:
    """The pieces that hold a sure word, cut between words."""
    pieces = [list(w) for _, w in groupby(transcript.words, lambda w: w.start // _PIECE_SECONDS)]
    gaps = [(before[-1].end + after[0].start) / 2 for before, after in pairwise(pieces)]
    for words, (start, end) in zip(pieces, pairwise([0.0, *gaps, float("inf")]), strict=False):
        start = max(start, words[0].start - _MARGIN_SECONDS)
        end = min(end, words[-1].end + _MARGIN_SECONDS, start + 1.5 * _PIECE_SECONDS)
        if any(word.confidence >= least for word in words):
            text = " ".join(_if_sure(word, least) for word in words)
            yield Guessed(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)], text)


def _if_sure(word: RecognizedWord, least: float) -> str:
    return word.text if word.confidence >= least else UNSURE
