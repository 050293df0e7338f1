"""Check the tagged transcripts of a run, mend stray I- tags, and count the entities."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_input_arguments
from nutq.progress import notify


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser, data="prepare-data")
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    from nutq.entities.data import prepare_entities

    report = prepare_entities(args.data, args.out)
    (args.out / "report.md").write_text(report, encoding="utf-8")
    notify(report)
