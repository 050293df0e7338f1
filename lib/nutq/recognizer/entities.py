"""Named entities from speech: in cascade, or by a model that writes tags itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Sound, samples_of
from nutq.entities.ctc import EntityCtcModel, TaggedPosteriors
from nutq.entities.decoding import TagScores, outside
from nutq.entities.tagger import Tagger
from nutq.entities.whisper import EntityTranscriber, TaggedPiece
from nutq.errors import UserError
from nutq.recognizer.entity_folder import entity_systems
from nutq.recognizer.transcript import RecognizedWord, Transcript, spread_words
from nutq.text.tags import Tagged

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer

Reading = tuple[Transcript, TagScores]


class Entity(NamedTuple):
    type: str
    text: str
    start: float  # seconds
    end: float
    confidence: float  # that of its least sure word times that of its least sure tag


class TaggedTranscript(NamedTuple):
    transcript: Transcript
    tagged: Tagged  # as a str, it is the text with inline tags
    entities: list[Entity]

    @classmethod
    def of(cls, transcript: Transcript, scores: TagScores) -> TaggedTranscript:
        tags, sureness = scores.best()
        tagged, entities = Tagged(tuple(word.text for word in transcript.words), tags), []
        for name, start, end in tagged.spans:
            words = transcript.words[start:end]
            confidence = min(word.confidence for word in words) * float(sureness[start:end].min())
            text = " ".join(tagged.words[start:end])
            entities.append(Entity(name, text, words[0].start, words[-1].end, confidence))
        return cls(transcript, tagged, entities)


class EntityFinder:
    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer, self.systems = recognizer, entity_systems(recognizer.model.path)
        self._part = cache(self._load)

    def find(self, audio: Sound, system: str = "default") -> TaggedTranscript:
        return self.find_with([self.resolved(system)], audio)[0]

    def find_with(
        self,
        systems: Sequence[str],
        audio: Sound,
        heard: Posteriors | None = None,
        transcript: Transcript | None = None,
    ) -> list[TaggedTranscript]:
        """Several systems, which share what they can. `heard` and `transcript` are the
        recognizer's own, if they are at hand."""
        recognizer, samples = self.recognizer, samples_of(audio)
        listen = cache(lambda: heard or recognizer.listen(samples))

        @cache
        def reading(part: str) -> Reading:
            if part == "ctc":
                return self._read_with_ctc(samples)
            return self._read_with_whisper(part, samples, listen())

        def output(system: str) -> TaggedTranscript:
            if system == "cascade":
                return self.tag(transcript or recognizer.transcribe(listen()))
            if system == "cascade_whisper":
                whispered = recognizer.read_with_whisper(samples, listen(), greedy=False)
                return self.tag(self._vowelled(whispered.words, listen()))
            words, scores = reading(part := system.removeprefix("cascade_"))
            return TaggedTranscript.of(words, scores) if part == system else self.tag(words)

        return list(map(output, systems))

    def tag(self, transcript: Transcript) -> TaggedTranscript:
        """The cascade's second half, for the output of any system of the recognizer."""
        self.resolved("cascade")
        with self.recognizer.turn:
            [scores] = self._part("tagger").scores([[word.text for word in transcript.words]])
        return TaggedTranscript.of(transcript, scores)

    def resolved(self, system: str) -> str:
        if not self.systems:
            raise UserError("this model has no entities; train it with the setting entities.models")
        if system not in ("default", *self.systems):
            has = ", ".join(self.systems)
            raise UserError(f"this model lacks the entity system '{system}'; it has {has}")
        return self.systems[0] if system == "default" else system

    def _read_with_ctc(self, samples: np.ndarray) -> Reading:
        with self.recognizer.turn:
            model = self._part("ctc")
            log_probs = model.posteriors(samples).log_probs
        heard = TaggedPosteriors(log_probs, model.tags, self.recognizer.model.units.boundary)
        transcript = self.recognizer.transcribe(heard.without_tags())
        return transcript, heard.scores([(word.start, word.end) for word in transcript.words])

    def _read_with_whisper(self, part: str, samples: np.ndarray, heard: Posteriors) -> Reading:
        with self.recognizer.turn:
            whisper, units = self._part(part), self.recognizer.model.units
            pieces: list[TaggedPiece] = whisper.transcribe(
                samples, heard, units, whisper.default_beam
            )
        rows = [outside(0, whisper.tags), *(piece.probabilities for piece in pieces)]
        words = [w for p in pieces for w in spread_words(p.text, p.start, p.end, p.confidence)]
        return self._vowelled(words, heard), TagScores(whisper.tags, np.concatenate(rows))

    def _vowelled(self, words: Sequence[RecognizedWord], heard: Posteriors) -> Transcript:
        """Whisper's words take their marks and times from the CTC model, where that can be."""
        with suppress(UserError):  # there is no text model, or the words do not fit the audio
            aligned = self.recognizer.align(Transcript(words), heard)
            words = [
                RecognizedWord(timed.text, timed.start, timed.end, word.confidence)
                for timed, word in zip(aligned, words, strict=True)
            ]
        return Transcript(words)

    def _load(self, part: str) -> Any:
        model = self.recognizer.model
        precision = model.tuning.inference.precision
        loaders: dict[str, Callable[..., Any]] = {
            "tagger": Tagger.load,
            "ctc": partial(EntityCtcModel.for_inference, precision=precision),
        }
        whisper = partial(EntityTranscriber.load, precision=precision)
        return model._load(loaders.get(part, whisper), f"entities/{part}")
