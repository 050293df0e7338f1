"""Transcripts written out, in the formats that people and other tools read."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from nutq.recognizer.entity_spans import entity_columns, entity_keys
from nutq.recognizer.subtitles import write_srt, write_vtt
from nutq.recognizer.textgrid import write_textgrid
from nutq.tables import write_table

if TYPE_CHECKING:
    from nutq.entities.decoding import TagScores
    from nutq.recognizer.transcript import RecognizedWord, Segment, Transcript


class Result(NamedTuple):
    id: str
    recording: str  # the id, unless this is one of a file's segments
    transcript: Transcript  # with times in seconds of the file
    tags: TagScores | None = None  # of its words, if entities were asked for


class Format(NamedTuple):
    suffix: str
    # The flag asks for speakers where they would change the layout.
    write: Callable[[TextIO, Sequence[Result], bool], None]
    has_speakers: bool = False  # whether it shows them unasked
    one_recording: bool = False  # whether a file of it can hold only one


def without_spaces(name: str) -> str:
    """An id for the formats that part their fields by spaces."""
    return "_".join(name.split())


def _write_tsv(stream: TextIO, results: Sequence[Result], speakers: bool) -> None:
    if not speakers:
        whole = [{"id": r.id, "text": r.transcript, **entity_columns(r)} for r in results]
        write_table(stream, whole, None if whole else ["id", "text"])
        return
    rows = [
        {"id": result.id, **{name: cell for name, cell in cells.items() if cell is not None}}
        for result in results
        for cells in list(map(_segment_cells, result.transcript.segments)) or [{}]
    ]
    write_table(stream, rows, ["id", "start", "end", "speaker", "gender", "bandwidth", "text"])


def _write_text(stream: TextIO, results: Sequence[Result], speakers: bool) -> None:
    if not speakers:
        stream.writelines(f"{result.transcript}\n" for result in results)
        return
    for number, result in enumerate(results):
        stream.write("\n" if number else "")
        for speaker, words in groupby(result.transcript.words, lambda word: word.speaker):
            stream.write(f"{speaker}: {' '.join(word.text for word in words)}\n")


def _write_json(stream: TextIO, results: Sequence[Result], _: bool) -> None:
    objects = [
        {
            "id": result.id,
            "text": result.transcript,
            "segments": list(map(_segment_cells, result.transcript.segments)),
            "words": list(map(_word_cells, result.transcript.words)),
            **entity_keys(result),
        }
        for result in results
    ]
    json.dump(objects, stream, ensure_ascii=False, indent=1)
    stream.write("\n")


def _write_ctm(stream: TextIO, results: Sequence[Result], _: bool) -> None:
    for result in results:
        for word in map(_word_cells, result.transcript.words):
            line = "{} 1 {start:.2f} {:.2f} {text} {confidence:.3f}\n"
            name, duration = without_spaces(result.recording), word["end"] - word["start"]
            stream.write(line.format(name, duration, **word))


def _write_srt(stream: TextIO, results: Sequence[Result], speakers: bool) -> None:
    write_srt(stream, _segments(results), speakers)


def _write_vtt(stream: TextIO, results: Sequence[Result], _: bool) -> None:
    write_vtt(stream, _segments(results))


def _write_textgrid(stream: TextIO, results: Sequence[Result], _: bool) -> None:
    segments = _segments(results)
    tiers = {
        "speakers": [(s.start, s.end, s.speaker or "") for s in segments],
        "segments": [(s.start, s.end, s.text) for s in segments],
        "words": [(w.start, w.end, w.text) for segment in segments for w in segment.words],
    }
    write_textgrid(stream, tiers, max((r.transcript.duration for r in results), default=0.0))


def _segments(results: Sequence[Result]) -> list[Segment]:
    segments = (segment for result in results for segment in result.transcript.segments)
    return sorted(segments, key=lambda segment: segment.start)


def _segment_cells(segment: Segment) -> dict[str, Any]:
    labels = {name: getattr(segment, name) for name in ("speaker", "gender", "bandwidth")}
    return {"text": segment.text, **_times(segment), **labels}


def _word_cells(word: RecognizedWord) -> dict[str, Any]:
    return word._asdict() | _times(word) | {"confidence": round(word.confidence, 3)}


def _times(span: Segment | RecognizedWord) -> dict[str, float]:
    return {"start": round(span.start, 2), "end": round(span.end, 2)}


FORMATS = {
    "tsv": Format(".tsv", _write_tsv),
    "text": Format(".txt", _write_text),
    "json": Format(".json", _write_json, has_speakers=True),
    "ctm": Format(".ctm", _write_ctm),
    "srt": Format(".srt", _write_srt, one_recording=True),
    "vtt": Format(".vtt", _write_vtt, has_speakers=True, one_recording=True),
    "textgrid": Format(".TextGrid", _write_textgrid, has_speakers=True, one_recording=True),
}
