"""Recognition that adapts to one speaker, from the words that it is sure of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from nutq.acoustic.adaptation import UNSURE, Guessed, SpeakerTransform, fit_transform
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import SAMPLE_RATE, Clip, Samples, Sound, samples_of
from nutq.errors import UserError
from nutq.progress import progress
from nutq.recognizer.transcript import RecognizedWord, Transcript
from nutq.tables import Row

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer

_PIECE_SECONDS = 20  # longer speech is learnt from in pieces of about this length
_MARGIN_SECONDS = 0.5


class Speaker:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer, self._model = recognizer, recognizer.model
        self._transform = SpeakerTransform.identity(self._model.acoustic)
        self._heard: list[Sound] = []

    def adapt(self, speech: Sound | Iterable[Sound], passes: int = 1) -> Speaker:
        """Refine the transform with more of this speaker's speech. Each pass recognizes the latest
        of it as the transform stands, and fits the transform to the words that are sure."""
        if isinstance(speech, str | PathLike | Clip | np.ndarray):
            speech = [speech]
        settings, latest = self._model.tuning.adaptation, []
        heard, room = [*self._heard, *speech], round(settings.seconds * SAMPLE_RATE)
        for audio in reversed(heard):
            if room > 0:
                latest.append(samples_of(audio)[-room:])
                room -= len(latest[-1])
        self._heard = heard[len(heard) - len(latest) :]
        for _ in range(passes):
            guesses = [
                guessed
                for samples in latest
                for guessed in _guesses(
                    samples, self.transcribe(samples), settings.least_confidence
                )
            ]
            with self._recognizer.turn:
                model = self._model.differentiable_acoustic
                fit_transform(self._transform, model, self._model.units, guesses, settings)
        return self

    def listen(self, audio: Sound) -> Posteriors:
        """Adapted posteriors, which can stand for the audio in any call of the recognizer."""
        samples = samples_of(audio)
        with self._recognizer.turn:
            return self._model.acoustic.posteriors(samples, self._transform)

    def transcribe(self, audio: Sound) -> Transcript:
        return self._recognizer.transcribe(self.listen(audio))


def speaker_of(row: Row) -> str:
    """A row that names no speaker is one by itself."""
    return row.get("speaker") or f"id {row['id']}"


def adapted_speakers(
    recognizer: Recognizer, rows: Sequence[Row], passes: int
) -> dict[str, Speaker]:
    """A bad row is passed over here, and reported when it is transcribed."""
    clips: dict[str, list[Clip]] = defaultdict(list)
    for row in rows:
        own = clips[speaker_of(row)]
        with suppress(UserError), (clip := Clip.from_row(row)).open() as file:
            clip.span(file)
            own.append(clip)
    speakers = {name: Speaker(recognizer) for name in clips}
    for name in progress(clips, "adapting"):
        with suppress(UserError):
            speakers[name].adapt(clips[name], passes)
    return speakers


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
