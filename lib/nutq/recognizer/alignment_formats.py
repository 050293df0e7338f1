"""Alignments written out. Times are in seconds of the file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from nutq.recognizer.formats import Format, Result
from nutq.recognizer.textgrid import write_textgrid
from nutq.tables import write_table
from nutq.text import normalize

if TYPE_CHECKING:
    from nutq.recognizer.alignment import AlignedLetter, AlignedWord, Alignment, Untranscribed


class Aligned(NamedTuple):
    id: str
    recording: str  # the id, unless this is one of a file's segments
    speaker: str
    offset: float  # where its audio starts in the file
    alignment: Alignment

    def times(self, span: AlignedWord | AlignedLetter | Untranscribed) -> dict[str, float]:
        return {
            "start": round(self.offset + span.start, 2),
            "end": round(self.offset + span.end, 2),
        }


def write_alignments(
    stream: TextIO, results: Sequence[Aligned], form: Format, letters: bool
) -> None:
    """JSON and TextGrid always have the letters; TSV and CTM have them in place of the words."""
    match form.suffix:
        case ".tsv":
            rows = [row for result in results for row in _rows(result, letters)]
            write_table(stream, rows, ["id", "start", "end", "text", *["word"] * letters, "status"])
        case ".json":
            json.dump(list(map(_object, results)), stream, ensure_ascii=False, indent=1)
            stream.write("\n")
        case ".TextGrid":
            _write_textgrid(stream, results)
        case _:
            punctuated = form.suffix != ".ctm"
            form.write(stream, [as_result(each, letters, punctuated) for each in results], False)


def _rows(result: Aligned, letters: bool) -> Iterator[dict[str, Any]]:
    """Every word of the transcript, in its order."""
    rows: dict[int, list[dict[str, Any]]] = {}
    for word in result.alignment:
        rows[word.place] = [
            {"text": span.text, "status": "spoken"}
            | {edge: f"{time:.2f}" for edge, time in result.times(span).items()}
            for span in (word.letters if letters else [word])
        ]
    for text, places in result.alignment.unspoken:
        for place, form in zip(places, normalize(text).split(), strict=True):
            rows[place] = [{"text": form, "status": "unspoken"}]
    for place in sorted(rows):
        yield from ({"id": result.id, "word": place + 1, **row} for row in rows[place])


def _object(result: Aligned) -> dict[str, Any]:
    alignment = result.alignment
    words = [
        {
            "word": word.place + 1,
            "text": word.text,
            "written": word.written,
            **result.times(word),
            "confidence": round(word.confidence, 3),
            "letters": [{"text": letter.text, **result.times(letter)} for letter in word.letters],
        }
        for word in alignment
    ]
    return {
        "id": result.id,
        "words": words,
        "unspoken": [
            {"text": text, "first_word": places.start + 1, "last_word": places.stop}
            for text, places in alignment.unspoken
        ],
        "untranscribed": list(map(result.times, alignment.untranscribed)),
    }


def _write_textgrid(stream: TextIO, results: Sequence[Aligned]) -> None:
    names = ("segments", "words", "letters", "untranscribed")
    tiers: dict[str, list[tuple[float, float, str]]] = {name: [] for name in names}
    for *_, offset, alignment in sorted(results, key=lambda result: result.offset):
        spans = (
            [(s[0].start, s[-1].end, " ".join(w.written for w in s)) for s in alignment.segments],
            [(word.start, word.end, word.text) for word in alignment],
            [(each.start, each.end, each.text) for word in alignment for each in word.letters],
            [(start, end, "untranscribed") for start, end in alignment.untranscribed],
        )
        for name, own in zip(names, spans, strict=True):
            tiers[name] += [(offset + start, offset + end, text) for start, end, text in own]
    write_textgrid(
        stream, tiers, max((r.offset + r.alignment.duration for r in results), default=0)
    )


def as_result(result: Aligned, letters: bool = False, punctuated: bool = False) -> Result:
    from nutq.recognizer.transcript import RecognizedWord, Segment, Transcript

    def items(word: AlignedWord) -> list[RecognizedWord]:
        whole = word.written if punctuated else word.text, word.start, word.end
        spans = word.letters if letters else [whole]
        return [RecognizedWord(*span, word.confidence, result.speaker or None) for span in spans]

    segments = (
        Segment(tuple(item for word in segment for item in items(word)))
        for segment in result.alignment.segments
    )
    transcript = Transcript.of(segments, result.alignment.duration).shifted(result.offset)
    return Result(result.id, result.recording, transcript)
