"""Inference, written once for the pipeline, the commands and Python."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import astuple
from functools import cached_property, lru_cache, partial
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Sound, samples_of
from nutq.diacritizer.fusion import FusionWeights, WordEvidence, gather_evidence
from nutq.errors import UserError
from nutq.graphs.alignment import align_words
from nutq.progress import notify
from nutq.recognizer.confidence import word_features
from nutq.recognizer.folder import ModelFolder
from nutq.recognizer.lattices import first_pass_lattice
from nutq.recognizer.phrases import Boost, Grammar, Phrases, read_phrases
from nutq.recognizer.speaker import Speaker
from nutq.recognizer.systems import WHISPER_SYSTEMS, check_system, why_left_out
from nutq.recognizer.transcript import Transcript, greedy_words, spread_words, timed_transcript
from nutq.search.consensus import confusion_network, consensus, entry_words
from nutq.search.lattice import Lattice
from nutq.search.rescoring import rescore
from nutq.text import normalize, strip_daggers, strip_marks, with_forms
from nutq.text_model.model import likeliest_marks

if TYPE_CHECKING:
    from nutq.recognizer.entities import EntityFinder

Audio = Sound | Posteriors
_AUDIO_ALONE = FusionWeights(text=0.0, lexicon=0.0)
_KEPT_GRAMMARS = 16


class TimedWord(NamedTuple):
    text: str
    start: float  # seconds
    end: float


class Recognizer:
    """Audio is a file's path, or mono samples at 16 kHz between -1 and 1."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.model = ModelFolder(Path(folder))
        self.turn = Lock()  # threads take turns with the networks, which use all cores themselves
        self._a_core_each = False
        self._grammar = lru_cache(_KEPT_GRAMMARS)(partial(Grammar, self.model))
        self._boost = lru_cache(1)(partial(Boost, self.model))

    def transcribe(
        self,
        audio: Audio,
        system: str = "default",
        *,
        grammar: Phrases | None = None,
        boost: Phrases | None = None,
    ) -> Transcript:
        """The vowelled words that were spoken: a str, whose `words` have times and confidences.

        With a `grammar`, one of its phrases or nothing. The phrases of `boost` are only preferred.
        Each is a list of phrases, or the path of a file of them.
        """
        check_system(self.model, "asr", system)
        without_graph = system == "greedy" or system in WHISPER_SYSTEMS
        if without_graph + (grammar is not None) + (boost is not None) > 1:
            raise UserError("choose only one of greedy, Whisper, a grammar and boosted phrases")
        if system == "grammar" and grammar is None:
            raise UserError("the system grammar needs a list of phrases")
        if system == "adapted" or system in WHISPER_SYSTEMS:
            if isinstance(audio, Posteriors):
                raise UserError(f"the system {system} needs the audio itself")
            if system in WHISPER_SYSTEMS:
                heard = self.listen(audio)
                text = self.read_with_whisper(audio, heard, greedy=system == "whisper_greedy")
                return self.vowel_letters(text, heard) if system == "whisper_letters" else text
            audio = self.speaker().adapt([audio], self.adaptation_passes).listen(audio)
        heard = self.listen(audio)
        if system == "greedy":
            return Transcript(list(greedy_words(heard.log_probs, self.model.units)))
        if grammar is not None:
            return self.read_phrase(self._grammar(read_phrases(grammar)), heard)
        boosted = None if boost is None else self._boost(read_phrases(boost))
        graph = boosted.graph if boosted else self.model.graph
        first_pass = first_pass_lattice(graph, heard, self.model.tuning.search)
        return self.read_lattice(first_pass, heard, boosted)

    def diacritize(self, text: str, audio: Audio | None = None, system: str = "default") -> str:
        """The text with marks added. Those that it has are kept, and nothing else changes."""
        check_system(self.model, "diacritics", system)
        if audio is None and system in ("audio", "text_asr"):
            raise UserError(f"the system {system} needs audio")
        if audio is None or system == "text" or not self.model.units.writes_marks:
            return "".join(self.diacritize_lines(text.splitlines(keepends=True)))
        sentence, heard = normalize(text), self.listen(audio)
        if system == "text_asr":
            recognized = heard.greedy_text(self.model.units)
            with self.turn:
                log_probs = self.model.text_asr.mark_log_probs(sentence, recognized)
            return with_forms(text, likeliest_marks(sentence, log_probs).split())
        weights = _AUDIO_ALONE if system == "audio" else self.model.tuning.with_audio
        if (words := self.fuse(self.evidence([sentence])[0], heard, weights)) is None:
            notify(f"The audio is too short for its text, so only the text was used: {text[:60]}")
            return self.diacritize(text)
        return with_forms(text, [word.text for word in words])

    def diacritize_lines(self, lines: Sequence[str]) -> list[str]:
        """Many texts without audio: faster than one at a time."""
        check_system(self.model, "diacritics", "text")
        weights = self.model.tuning.without_audio
        return [
            with_forms(line, [word.likeliest(weights) for word in words])
            for line, words in zip(lines, self.evidence(list(map(normalize, lines))), strict=True)
        ]

    def align(self, text: str, audio: Audio) -> list[TimedWord]:
        """When each word of a vowelled or bare text was spoken, and with which marks."""
        check_system(self.model, "diacritics", "default")
        [evidence] = self.evidence([normalize(text)])
        if (words := self.fuse(evidence, self.listen(audio), self.model.tuning.with_audio)) is None:
            raise UserError("the audio is too short for its text")
        return words

    @cached_property
    def entities(self) -> EntityFinder:
        """Its `find(audio)` gives the transcript with its named entities."""
        from nutq.recognizer.entities import EntityFinder

        return EntityFinder(self)

    def speaker(self) -> Speaker:
        """A recognizer for one speaker, which adapts as it is given their speech."""
        return Speaker(self)

    @property
    def adaptation_passes(self) -> int:
        return self.model.tuning.adaptation.passes or 1

    def listen(self, audio: Audio) -> Posteriors:
        """The costly step. Its result can stand for the audio in any number of calls."""
        if isinstance(audio, Posteriors):
            return audio
        samples = samples_of(audio)
        with self.turn:
            model = self.model.acoustic
        with nullcontext() if self._a_core_each else self.turn:
            return model.posteriors(samples)

    def use_a_core_a_thread(self, threads: int) -> None:
        """For a caller that has many clips and this many threads. Clips side by side are
        faster than all cores on each in turn. It leaves torch with one thread."""
        model = self.model.acoustic
        if (
            model.device.type == "cpu"
            and model.encoder.reentrant
            and torch.get_num_threads() <= threads
        ):
            torch.set_num_threads(1)
            self._a_core_each = True

    def read_lattice(
        self, first_pass: Lattice, heard: Posteriors, boost: Boost | None = None
    ) -> Transcript:
        """Rescoring, then the consensus of the classes, then the form of each."""
        tuning, bonuses = self.model.tuning, boost.bonuses if boost else None
        lattice = rescore(first_pass, self.model.lm, tuning.search, bonuses)
        chosen = consensus(confusion_network(lattice, tuning.weights, tuning.calibration.scale))
        written = boost.written if boost else {}
        given = [written.get(bare, bare) for bare in entry_words(lattice, chosen)]
        return self._transcript(lattice, chosen, given, heard)

    def read_with_whisper(self, audio: Sound, heard: Posteriors, greedy: bool) -> Transcript:
        samples = samples_of(audio)
        with self.turn:  # for the loading too, or each thread would load its own
            whisper = self.model.whisper
            beam = 1 if greedy else whisper.default_beam
            pieces = whisper.transcribe(samples, heard, self.model.units, beam)
        return Transcript([word for piece in pieces for word in spread_words(*astuple(piece))])

    def vowel_letters(self, transcript: Transcript, heard: Posteriors) -> Transcript:
        """Another recognizer's words, with this model's marks in place of its own."""
        forms = self.diacritize(strip_marks(transcript), heard).split()
        words = zip(transcript.words, forms, strict=True)
        return Transcript([word._replace(text=form) for word, form in words])

    def read_phrase(self, grammar: Grammar, heard: Posteriors) -> Transcript:
        lattice, chosen = grammar.choose(heard.log_probs, self.model.tuning.calibration.scale)
        given = [grammar.graph.words[word] for word in lattice.arcs["word"][chosen["arc"]]]
        return self._transcript(lattice, chosen, given, heard)

    def _transcript(
        self, lattice: Lattice, chosen: np.ndarray, given: Sequence[str], heard: Posteriors
    ) -> Transcript:
        """The search settled the letters. The marks that are not `given` are chosen over all
        vowellings, or without a text model are those of the search's forms."""
        arcs = lattice.arcs[chosen["arc"]]
        if why_left_out(self.model, "diacritics", "default"):
            forms = [strip_daggers(lattice.forms[form]) for form in arcs["form"].tolist()]
        else:
            forms = self.diacritize(" ".join(given), heard).split()
        confidences = self.model.tuning.calibration.confidences(word_features(lattice, chosen))
        return timed_transcript(forms, arcs, confidences)

    def evidence(self, sentences: Sequence[str]) -> list[list[WordEvidence]]:
        with self.turn:
            lexicon, scores = self.model.lexicon, self.model.text_model.mark_log_probs(sentences)
        return [gather_evidence(*pair, lexicon) for pair in zip(sentences, scores, strict=True)]

    def fuse(
        self, evidence: Sequence[WordEvidence], heard: Posteriors, weights: FusionWeights
    ) -> list[TimedWord] | None:
        """The vowelling that suits both audio and text, or None if the words cannot fit."""
        given = [word.weighed(weights) for word in evidence]
        if (alignment := align_words(given, self.model.units, heard.log_probs)) is None:
            return None
        return [
            TimedWord(strip_daggers(word.form), word.start / FRAME_RATE, word.end / FRAME_RATE)
            for word in alignment.words
        ]
