"""The ASR text that the text+ASR diacritizer reads, made the same way in training and in use."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import Sound, samples_of
from nutq.errors import UserError
from nutq.lexicon.units import Units
from nutq.lm.model import NgramModel
from nutq.recognizer.lattices import first_pass_lattice
from nutq.search.consensus import confusion_network, consensus
from nutq.search.graph import Graph
from nutq.search.rescoring import rescore
from nutq.settings.search import SearchSettings
from nutq.settings.text_asr import AsrSource
from nutq.tables import read_table

if TYPE_CHECKING:
    from nutq.acoustic.seq2seq.transcriber import WhisperTranscriber


class Recognizers(Protocol):
    """Only those that the source needs are asked for."""

    @property
    def units(self) -> Units: ...
    @property
    def graph(self) -> Graph: ...
    @property
    def lm(self) -> NgramModel: ...
    @property
    def whisper(self) -> WhisperTranscriber: ...


def recognize(
    source: AsrSource,
    parts: Recognizers,
    search: SearchSettings,
    audio: Sound | Posteriors,
    heard: Posteriors,
) -> str:
    """The search gives its own forms, with the weights of the settings: no diacritizer has a say
    in them, and nothing is tuned yet when the runs are trained."""
    if source == "greedy":
        return heard.greedy_text(parts.units)
    if source == "search":
        lattice = rescore(first_pass_lattice(parts.graph, heard, search), parts.lm, search)
        arcs = lattice.arcs[consensus(confusion_network(lattice, search.weights))["arc"]]
        return " ".join(lattice.forms[form] for form in arcs["form"].tolist())
    if source == "table":
        raise UserError(
            "this text+ASR model learnt from another recognizer's text; give that text too, in "
            "the column or argument asr_text"
        )
    if isinstance(audio, Posteriors):
        raise UserError("this text+ASR model reads Whisper's text, so it needs the audio itself")
    whisper = parts.whisper
    pieces = whisper.transcribe(samples_of(audio), heard, parts.units, whisper.default_beam)
    return " ".join(piece.text for piece in pieces)


class AsrTable:
    """Another recognizer's text for the rows of a prepared corpus, by `id` or by `set/id`."""

    def __init__(self, file: str | Path) -> None:
        self._file, self._texts = file, {row["id"]: row["text"] for row in read_table(file)}
        self._taken_by: dict[str, str] = {}

    def __getitem__(self, row: Mapping[str, str]) -> str:
        short, full = row["id"], f"{row['set']}/{row['id']}"
        if full in self._texts:
            return self._texts[full]
        if short not in self._texts:
            raise UserError(
                f"{self._file}: has no row for '{short}' of {row['set']}; add one, with an empty "
                "text if nothing was recognized"
            )
        if (other := self._taken_by.setdefault(short, full)) != full:
            raise UserError(f"{self._file}: '{short}' fits two rows; write '{other}' and '{full}'")
        return self._texts[short]
