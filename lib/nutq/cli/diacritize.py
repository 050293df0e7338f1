"""Restore the marks of a text. Marks already there are kept, and nothing else changes.

A text file comes back line for line. A table with id and text comes back as a TSV with all its
columns; where a row has a path, that audio decides the marks together with the text."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

import nutq
from nutq.cli.inference import (
    Cells,
    add_model_arguments,
    output_stream,
    share_cores,
    write_results,
)
from nutq.errors import UserError
from nutq.progress import progress
from nutq.recognizer.systems import SYSTEMS, check_system
from nutq.tables import Row, is_table, read_lines, read_table

_LINES_AT_ONCE = 500


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a text file, - or a table")
    add_model_arguments(parser)
    parser.add_argument("--system", choices=SYSTEMS["diacritics"], default="default")


def run(args: Namespace) -> None:
    if is_table(args.input):
        _diacritize_table(args)
    else:
        _diacritize_text(args)


def _diacritize_text(args: Namespace) -> None:
    if args.system not in ("default", "text"):
        raise UserError(
            f"the system {args.system} needs audio: give a table with id, path and text"
        )
    recognizer = nutq.load(args.model)
    lines = progress(read_lines(args.input, verbatim=True), "lines")
    with output_stream(args.output, [args.input]) as stream:
        while chunk := list(islice(lines, _LINES_AT_ONCE)):
            stream.writelines(recognizer.diacritize_lines(chunk))


def _diacritize_table(args: Namespace) -> None:
    from nutq.corpus.audio import Clip

    rows, recognizer = read_table(args.input), nutq.load(args.model)
    check_system(recognizer.model, "diacritics", args.system)
    if args.system != "text":
        share_cores(recognizer, sum(bool(row.get("path")) for row in rows))

    def diacritized(row: Row) -> list[Cells]:
        clip = Clip.from_row(row) if row.get("path") else None
        return [{**row, "text": recognizer.diacritize(row["text"], clip, args.system)}]

    columns = dict.fromkeys(name for row in rows for name in row) or ["id", "text"]
    write_results(rows, diacritized, list(columns), args.output)
