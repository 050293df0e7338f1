"""Inference, written once for the pipeline, the commands and Python."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Clip
from nutq.diacritizer.fusion import FusionWeights, WordEvidence, gather_evidence
from nutq.errors import UserError
from nutq.graphs.vowelling import align_words
from nutq.progress import notify
from nutq.recognizer.folder import ModelFolder
from nutq.recognizer.systems import check_system, why_left_out
from nutq.search.decoder import decode
from nutq.search.lattice import Lattice
from nutq.search.rescoring import rescore
from nutq.text import add_marks, normalize, parse, split_marks, strip_daggers, strip_marks
from nutq.text_model.model import likeliest_marks

Audio = str | PathLike[str] | Clip | np.ndarray | Posteriors
_AUDIO_ALONE = FusionWeights(text=0.0, lexicon=0.0)


class TimedWord(NamedTuple):
    text: str
    start: float  # seconds
    end: float


class Recognizer:
    """Audio is a file's path, or mono samples at 16 kHz between -1 and 1."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.model = ModelFolder(Path(folder))

    def transcribe(self, audio: Audio, system: str = "default") -> str:
        """The vowelled words that were spoken."""
        check_system(self.model, "asr", system)
        heard = self.listen(audio)
        if system == "greedy":
            return heard.greedy_text(self.model.units)
        best = self.lattice(heard).best_path(self.model.tuning.search.weights)
        words = strip_daggers(best.text)
        if why_left_out(self.model, "diacritics", "default"):
            return words
        # The lexicon settled the letters; the marks are chosen over all their vowellings.
        return self.diacritize(strip_marks(words), heard)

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
            log_probs = self.model.text_asr.mark_log_probs(sentence, recognized)
            return _with_forms(text, likeliest_marks(sentence, log_probs).split())
        weights = _AUDIO_ALONE if system == "audio" else self.model.tuning.with_audio
        if (words := self.fuse(self.evidence([sentence])[0], heard, weights)) is None:
            notify(f"The audio is too short for its text, so only the text was used: {text[:60]}")
            return self.diacritize(text)
        return _with_forms(text, [word.text for word in words])

    def diacritize_lines(self, lines: Sequence[str]) -> list[str]:
        """Many texts without audio: faster than one at a time."""
        check_system(self.model, "diacritics", "text")
        weights = self.model.tuning.without_audio
        return [
            _with_forms(line, [word.likeliest(weights) for word in words])
            for line, words in zip(lines, self.evidence(list(map(normalize, lines))), strict=True)
        ]

    def align(self, text: str, audio: Audio) -> list[TimedWord]:
        """When each word of a vowelled or bare text was spoken, and with which marks."""
        check_system(self.model, "diacritics", "default")
        [evidence] = self.evidence([normalize(text)])
        if (words := self.fuse(evidence, self.listen(audio), self.model.tuning.with_audio)) is None:
            raise UserError("the audio is too short for its text")
        return words

    def listen(self, audio: Audio) -> Posteriors:
        """The costly step. Its result can stand for the audio in any number of calls."""
        if isinstance(audio, Posteriors):
            return audio
        if not isinstance(audio, np.ndarray):
            audio = (audio if isinstance(audio, Clip) else Clip(Path(audio))).read()
        if audio.ndim != 1 or audio.dtype.kind != "f":
            raise UserError("samples must be one channel of floats, at 16 kHz")
        return self.model.acoustic.posteriors(np.ascontiguousarray(audio, np.float32))

    def lattice(self, heard: Posteriors) -> Lattice:
        graph, settings = self.model.graph, self.model.tuning.search
        return rescore(decode(graph, heard.log_probs, settings), self.model.lm, settings)

    def evidence(self, sentences: Sequence[str]) -> list[list[WordEvidence]]:
        scored = zip(sentences, self.model.text_model.mark_log_probs(sentences), strict=True)
        return [gather_evidence(text, log_probs, self.model.lexicon) for text, log_probs in scored]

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


def _with_forms(text: str, forms: Sequence[str]) -> str:
    return add_marks(text, parse(text), [split_marks(form)[1] for form in forms])
