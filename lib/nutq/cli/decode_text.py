"""Restore the marks of the test sets from text alone, into OUT/<set>/diacritics.<system>.tsv."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_input_arguments
from nutq.corpus.sets import read_sets
from nutq.tables import write_table
from nutq.text import strip_marks


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser, data="local/texts.py", model="export-text-model")
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    from nutq.recognizer.recognizer import Recognizer

    recognizer = Recognizer(args.model)
    for name, rows in read_sets(args.data / "test").items():
        for system in ("default", "ngram"):
            texts = recognizer.diacritize_lines([strip_marks(row["text"]) for row in rows], system)
            pairs = zip(rows, texts, strict=True)
            outputs = ({"id": row["id"], "text": text} for row, text in pairs)
            write_table(args.out / name / f"diacritics.{system}.tsv", outputs)
