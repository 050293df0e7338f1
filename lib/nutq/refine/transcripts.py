"""LIMSI's step: the recognizer picks the vowelled form of each word of a bare transcript."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from threading import Lock
from typing import NamedTuple

from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES, AcousticModel
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.streaming import hear_in_blocks
from nutq.corpus.audio import Clip, Samples
from nutq.diacritizer.fusion import FusionWeights, gather_evidence
from nutq.diacritizer.review import ReviewedWord, from_audio_and_text, from_text
from nutq.errors import UserError
from nutq.graphs.matching import Stretch, match_transcript
from nutq.lexicon.lexicon import Lexicon
from nutq.lexicon.units import Units
from nutq.progress import notify
from nutq.tables import Row
from nutq.text import normalize, with_forms
from nutq.text_model.model import TextModel

SURE_TRANSCRIPTS = "sure.tsv"
COLUMNS = ("confidence", "flag", "doubtful")
NO_AUDIO, OTHER_WORDS, OTHER_MARKS = "no audio", "words differ", "marks differ"
SOME_WORDS = "some words differ"


class VowelledRow(NamedTuple):
    row: Row
    words: list[ReviewedWord]
    flag: str

    def cells(self, least_confidence: float) -> dict[str, str]:
        """The row's own cells, then COLUMNS, under other names if the table has those already."""
        doubtful = (w.form for w in self.words if w.overruled or w.confidence < least_confidence)
        confidence = fmean([word.confidence for word in self.words] or [1.0])
        cells = {**self.row, "text": with_forms(self.row["text"], [w.form for w in self.words])}
        for name, cell in zip(
            COLUMNS, (f"{confidence:.3f}", self.flag, " ".join(doubtful)), strict=True
        ):
            while name in cells:
                name = f"new_{name}"
            cells[name] = cell
        return cells

    def sure_text(self, least_confidence: float) -> str:
        """For training: a word that is not sure stays as it was written."""
        written = normalize(self.row["text"]).split()
        return " ".join(
            word.form if word.confidence >= least_confidence else own
            for word, own in zip(self.words, written, strict=True)
        )


@dataclass
class Voweller:
    acoustic: AcousticModel
    units: Units
    text_model: TextModel
    lexicon: Lexicon
    most_shortfall: float
    weights: FusionWeights = FusionWeights()
    _turn: Lock = field(default_factory=Lock)  # the networks use all cores themselves

    def __call__(self, row: Row) -> VowelledRow:
        """Where the audio cannot be read, or says other words, the text alone decides. A long row
        is taken stretch by stretch."""
        sentence = normalize(row["text"])
        with self._turn:
            [log_probs] = self.text_model.mark_log_probs([sentence])
        evidence = gather_evidence(sentence, log_probs, self.lexicon)
        try:
            heard = hear_in_blocks(Clip.from_row(row), self._listen).log_probs
        except UserError as error:
            notify(f"{row.where}: {str(error).removeprefix(row.where + ': ')}")
            return VowelledRow(row, from_text(evidence, self.weights), NO_AUDIO)
        stretches = [Stretch(range(len(evidence)), range(len(heard)))]
        if len(heard) > MAX_FRAMES:
            stretches = match_transcript(sentence.split(), self.units, heard, FRAME_RATE).stretches
        words, by_text = from_text(evidence, self.weights), len(evidence)
        for own, frames in stretches:
            place, said = slice(own.start, own.stop), heard[frames.start : frames.stop]
            if reviewed := from_audio_and_text(
                evidence[place], said, self.units, self.weights, self.most_shortfall
            ):
                words[place], by_text = reviewed, by_text - len(own)
        if by_text:
            return VowelledRow(row, words, OTHER_WORDS if by_text == len(words) else SOME_WORDS)
        return VowelledRow(row, words, OTHER_MARKS * any(word.overruled for word in words))

    def _listen(self, samples: Samples) -> Posteriors:
        with self._turn:
            return self.acoustic.posteriors(samples)


def with_sure_texts(rows: Sequence[Row], texts: Mapping[tuple[str, str], str]) -> list[Row]:
    """A role's rows for training again. Those of a set that was not vowelled take the recognizer's
    marks, and are left out if it has none for them."""
    kept = []
    for row in rows:
        if row["vowelling"] != "full":
            if (text := texts.get((row["set"], row["id"]))) is None:
                continue
            row = Row({**row, "text": text, "vowelling": "partial"}, row.file, row.line)
        kept.append(row)
    return kept
