"""Named entities from speech: in cascade, or by a model that writes tags itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Samples, Sound
from nutq.entities.ctc import EntityCtcModel, TaggedPosteriors
from nutq.entities.decoding import TagScores
from nutq.entities.tagger import Tagger
from nutq.entities.whisper import EntityTranscriber
from nutq.errors import UserError
from nutq.recognizer.entity_folder import entity_systems
from nutq.recognizer.entity_spans import TaggedTranscript
from nutq.recognizer.recordings import Recording, Said, joined
from nutq.recognizer.transcript import RecognizedWord, Transcript, spread_words

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer


class EntityFinder:
    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer, self.systems = recognizer, entity_systems(recognizer.model.path)
        self._part = cache(self._load)

    def find(self, audio: Sound | Recording, system: str = "default") -> TaggedTranscript:
        """In audio of any length."""
        system, settings = self.resolved(system), self.recognizer.model.tuning.partition
        recording = audio if isinstance(audio, Recording) else Recording(audio)
        said, scores = [], []
        for piece in recording.pieces(settings, None):
            [found] = self.find_in_utterance(piece.samples, [system])
            said.append(Said(piece.start, found.transcript.tightened(piece.samples)))
            scores.append(found.scores)
        return TaggedTranscript(joined(said, [], recording.duration), TagScores.joined(scores))

    def find_in_utterance(
        self,
        samples: Samples,
        systems: Sequence[str],
        heard: Posteriors | None = None,
        transcript: Transcript | None = None,
    ) -> list[TaggedTranscript]:
        """By several systems, which share what they can. `heard` and `transcript` are the
        recognizer's own, if they are at hand."""
        recognizer = self.recognizer
        listen = cache(lambda: heard or recognizer.listen(samples))

        @cache
        def end_to_end(part: str) -> TaggedTranscript:
            if part == "ctc":
                return self._read_with_ctc(samples)
            return self._read_with_whisper(part, samples, listen())

        def words(cascade: str) -> Transcript:
            if cascade == "cascade":
                return recognizer.recognize(listen()) if transcript is None else transcript
            if cascade == "cascade_whisper":
                whispered = recognizer.read_with_whisper(samples, listen(), "whisper_beam", {})
                return self._vowelled(whispered.words, listen())
            return end_to_end(cascade.removeprefix("cascade_")).transcript

        return [self.tag(words(s)) if s.startswith("cascade") else end_to_end(s) for s in systems]

    def tag(self, transcript: Transcript) -> TaggedTranscript:
        """The cascade's second half, for the output of any system of the recognizer."""
        self.resolved("cascade")
        with self.recognizer.turn:
            [scores] = self._part("tagger").scores([[word.text for word in transcript.words]])
        return TaggedTranscript(transcript, scores)

    def resolved(self, system: str) -> str:
        if not self.systems:
            raise UserError("this model has no entities; train it with the setting entities.models")
        if system not in ("default", *self.systems):
            has = ", ".join(self.systems)
            raise UserError(f"this model lacks the entity system '{system}'; it has {has}")
        return self.systems[0] if system == "default" else system

    def _read_with_ctc(self, samples: Samples) -> TaggedTranscript:
        with self.recognizer.turn:
            model = self._part("ctc")
            log_probs = model.posteriors(samples).log_probs
        heard = TaggedPosteriors(log_probs, model.tags, self.recognizer.model.units.boundary)
        transcript = self.recognizer.recognize(heard.without_tags())
        times = [(word.start, word.end) for word in transcript.words]
        return TaggedTranscript(transcript, heard.scores(times))

    def _read_with_whisper(
        self, part: str, samples: Samples, heard: Posteriors
    ) -> TaggedTranscript:
        with self.recognizer.turn:
            whisper, units = self._part(part), self.recognizer.model.units
            pieces = whisper.transcribe(samples, heard, units, whisper.default_beam)
        words = [w for p in pieces for w in spread_words(p.text, p.start, p.end, p.confidence)]
        return TaggedTranscript(self._vowelled(words, heard), whisper.scores(pieces))

    def _vowelled(self, words: Sequence[RecognizedWord], heard: Posteriors) -> Transcript:
        """Whisper's words take their marks and times from the CTC model, where that can be."""
        transcript = Transcript(words)
        with suppress(UserError):  # the words do not fit the audio
            pairs = zip(self.recognizer.align(transcript, heard, exact=True), words, strict=True)
            return Transcript(
                [RecognizedWord(a.text, a.start, a.end, word.confidence) for a, word in pairs]
            )
        with suppress(UserError):  # there is no text model
            return transcript.respelt(self.recognizer.diacritize(transcript).split())
        return transcript

    def _load(self, part: str) -> Any:
        model = self.recognizer.model
        precision = model.tuning.inference.precision
        loaders: dict[str, Callable[..., Any]] = {
            "tagger": Tagger.load,
            "ctc": partial(EntityCtcModel.for_inference, precision=precision),
        }
        whisper = partial(EntityTranscriber.load, precision=precision)
        return model._load(loaders.get(part, whisper), f"entities/{part}")
