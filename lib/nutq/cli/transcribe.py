"""Speech to vowelled text. The output is a TSV of id and text."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

import nutq
from nutq.cli.inference import Cells, add_model_arguments, write_results
from nutq.errors import UserError
from nutq.recognizer.systems import SYSTEMS, check_system
from nutq.tables import Row, is_table, read_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="audio files, folders of them, or tables with id and path",
    )
    add_model_arguments(parser)
    parser.add_argument("--system", choices=SYSTEMS["asr"], default="default")


def run(args: Namespace) -> None:
    from nutq.corpus.audio import Clip

    rows = _named([row for path in args.inputs for row in _rows(path)])
    recognizer = nutq.load(args.model)
    check_system(recognizer.model, "asr", args.system)

    def transcribed(row: Row) -> list[Cells]:
        return [{"id": row["id"], "text": recognizer.transcribe(Clip.from_row(row), args.system)}]

    write_results(rows, transcribed, ["id", "text"], args.output)


def _rows(path: Path) -> list[Row]:
    from nutq.corpus.audio import AUDIO_SUFFIXES

    if is_table(path):
        return read_table(path, ("id", "path"))
    files = [path]
    if path.is_dir():
        files = sorted(
            file
            for file in path.rglob("[!.]*")
            if file.suffix.lower() in AUDIO_SUFFIXES and file.is_file()
        )
        if not files:
            raise UserError(f"{path}: holds no {', '.join(AUDIO_SUFFIXES)} file")
    return [Row({"id": file.stem, "path": file.name}, file, line=0) for file in files]


def _named(rows: list[Row]) -> list[Row]:
    """A file's id is its name without the suffix, or its path if that would be ambiguous."""
    uses = Counter(row["id"] for row in rows)
    for row in rows:
        if not row.line and uses[row["id"]] > 1:
            row["id"] = str(row.file)
    return rows
