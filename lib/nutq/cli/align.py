"""When each word of a vowelled or bare transcript is spoken, in audio of any length.

The output is a TSV with a row per word: id, start and end in seconds of the file, text, and status.
Text that is not spoken, and speech that the transcript lacks, are listed on stderr."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

import nutq
from nutq.cli.inference import (
    MOST_THREADS,
    Cells,
    add_model_arguments,
    output_stream,
    write_results,
)
from nutq.corpus.captions import TRANSCRIPT_SUFFIXES, read_transcript, transcript_beside
from nutq.errors import UserError
from nutq.progress import notify
from nutq.recognizer.alignment_formats import ALIGNMENT_FORMATS, Aligned, write_alignments
from nutq.recognizer.formats import FORMATS
from nutq.tables import Row, is_table, read_table, write_table
from nutq.text import normalize

_TABLES = {
    "train.tsv": ("id", "path", "start", "end", "speaker", "text"),
    "left_out.tsv": ("id", "path", "start", "end", "why", "text"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a table with id, path and text, or a recording"
    )
    parser.add_argument(
        "transcript",
        type=Path,
        nargs="?",
        metavar="TRANSCRIPT",
        help="the recording's text, SRT or VTT file, or - (default: the one of the same name)",
    )
    add_model_arguments(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=ALIGNMENT_FORMATS,
        help="(default: by the suffix of --output, or else tsv)",
    )
    parser.add_argument("--letters", action="store_true", help="in tsv and ctm, a row per letter")
    parser.add_argument("--exact", action="store_true", help="trust the text: time all its words")
    parser.add_argument(
        "--segments",
        type=Path,
        metavar="DIR",
        help="also write what matches to DIR/train.tsv, for --corpus, and the rest to left_out.tsv",
    )


def run(args: Namespace) -> None:
    from nutq.corpus.audio import Clip

    rows, suffix = (
        _rows(args.input, args.transcript),
        args.output and args.output.suffix[1:].lower(),
    )
    name = args.format or (suffix if suffix in ALIGNMENT_FORMATS else "tsv")
    if FORMATS[name].one_recording and len({row["path"] for row in rows}) > 1:
        raise UserError(f"{args.input}: {name} holds one recording; align each by itself")
    if args.letters and name in ("srt", "vtt"):
        raise UserError(f"{name} has no room for --letters")
    tables = [args.segments / table for table in _TABLES if args.segments]
    if args.output and args.output.resolve() in [table.resolve() for table in tables]:
        raise UserError(f"{args.output}: --segments writes this file; choose another --output")
    recognizer = nutq.load(args.model)
    if len(rows) >= 2 * MOST_THREADS:
        recognizer.use_a_core_a_thread(MOST_THREADS)

    def aligned(row: Row) -> list[Cells]:
        clip = Clip.from_row(row)
        recording = clip.path.stem if row.get("start") or row.get("end") else row["id"]
        alignment = recognizer.align(row["text"], clip, exact=args.exact)
        result = Aligned(row["id"], recording, row.get("speaker", ""), clip.start, alignment)
        _list_mismatches(result)
        return [{"row": row, "result": result}]

    inputs = [args.input, *(row.file for row in rows), *(row.audio for row in rows if row["path"])]

    def write(stream: TextIO, results: Sequence[Cells], _: Sequence[str]) -> None:
        write_alignments(stream, [each["result"] for each in results], name, args.letters)
        if tables:
            with ExitStack() as stack:
                streams = [stack.enter_context(output_stream(table, inputs)) for table in tables]
                _write_segments(streams, [(each["row"], each["result"]) for each in results])

    write_results(rows, aligned, [], args.output, write)


def _rows(source: Path, transcript: Path | None) -> list[Row]:
    if is_table(source):
        if transcript:
            raise UserError(f"{source}: a table holds its own text, so leave out {transcript}")
        return read_table(source, ("id", "path", "text"))
    if source.suffix.lower() in TRANSCRIPT_SUFFIXES:
        raise UserError(f"{source}: give the recording first, and then its transcript")
    if not source.is_file():
        raise UserError(f"{source}: no such audio file or table")
    transcript = transcript or transcript_beside(source)
    if not normalize(text := read_transcript(transcript)):
        raise UserError(f"{transcript}: the transcript has no words")
    return [Row({"id": source.stem, "path": str(source.absolute()), "text": text}, transcript, 0)]


def _list_mismatches(result: Aligned) -> None:
    alignment, lines = result.alignment, []
    if alignment.unspoken and not alignment.segments:
        lines.append("the audio does not match the text")
    for text, places in alignment.unspoken:
        lines.append(f"unspoken, words {places.start + 1} to {places.stop}: {text}")
    for span in alignment.untranscribed:
        lines.append("untranscribed, {start:.2f} to {end:.2f} s".format(**result.times(span)))
    if lines:
        notify("\n".join(f"{result.id}: {line}" for line in lines))


def _write_segments(streams: Sequence[TextIO], results: Sequence[tuple[Row, Aligned]]) -> None:
    from nutq.refine.segments import training_segments

    kept, left_out = [], []
    for row, result in results:
        segments, rest = training_segments(row["text"], result.alignment.match)
        cells = {"id": row["id"], "path": row.audio, "speaker": result.speaker or row["id"]}
        left_out += [cells | each.cells(result.offset) for each in rest]
        kept += [
            cells | each.cells(result.offset) | {"id": f"{row['id']}-{number:04}"}
            for number, each in enumerate(segments, 1)
        ]
    for stream, table, columns in zip(streams, (kept, left_out), _TABLES.values(), strict=True):
        write_table(stream, table, columns)
