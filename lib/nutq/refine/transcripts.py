"""LIMSI's step: the recognizer picks the vowelled form of each word of a bare transcript."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from threading import Lock
from typing import NamedTuple

from nutq.acoustic.model import AcousticModel
from nutq.corpus.audio import Clip
from nutq.diacritizer.fusion import FusionWeights, gather_evidence
from nutq.diacritizer.review import ReviewedWord, from_audio_and_text, from_text
from nutq.errors import UserError
from nutq.lexicon.lexicon import Lexicon
from nutq.lexicon.units import Units
from nutq.progress import notify
from nutq.tables import Row
from nutq.text import normalize, with_forms
from nutq.text_model.model import TextModel

SURE_TRANSCRIPTS = "sure.tsv"
COLUMNS = ("confidence", "flag", "doubtful")
NO_AUDIO, OTHER_WORDS, OTHER_MARKS = "no audio", "words differ", "marks differ"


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
        """Where the audio cannot be read, or says other words, the text alone decides."""
        sentence = normalize(row["text"])
        with self._turn:
            [log_probs] = self.text_model.mark_log_probs([sentence])
        evidence = gather_evidence(sentence, log_probs, self.lexicon)
        try:
            samples = Clip.from_row(row).read()
        except UserError as error:
            notify(f"{row.where}: {str(error).removeprefix(row.where + ': ')}")
            return VowelledRow(row, from_text(evidence, self.weights), NO_AUDIO)
        with self._turn:
            heard = self.acoustic.posteriors(samples).log_probs
        words = from_audio_and_text(evidence, heard, self.units, self.weights, self.most_shortfall)
        if words is None:
            return VowelledRow(row, from_text(evidence, self.weights), OTHER_WORDS)
        return VowelledRow(row, words, OTHER_MARKS * any(word.overruled for word in words))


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
