"""When each word of a vowelled or bare transcript is spoken.

The output is a TSV with a row per word: id, start and end in seconds of the file, and text."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import nutq
from nutq.cli.inference import Cells, add_model_arguments, write_results
from nutq.recognizer.systems import check_system
from nutq.tables import Row, read_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a table with id, path and text")
    add_model_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.corpus.audio import Clip

    rows, recognizer = read_table(args.input, ("id", "path", "text")), nutq.load(args.model)
    check_system(recognizer.model, "diacritics", "default")

    def aligned(row: Row) -> list[Cells]:
        clip = Clip.from_row(row)
        return [
            {
                "id": row["id"],
                "start": f"{clip.start + word.start:.2f}",
                "end": f"{clip.start + word.end:.2f}",
                "text": word.text,
            }
            for word in recognizer.align(row["text"], clip)
        ]

    write_results(rows, aligned, ["id", "start", "end", "text"], args.output)
