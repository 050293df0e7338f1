"""Train the text-only diacritizer on the vowelled sources. Run again, it resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=Path, help="the output of prepare-text")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.progress import notify
    from nutq.text_model.training import train_text_model

    args.out.mkdir(parents=True, exist_ok=True)
    if not train_text_model(args.text, settings_from(args).text_model, args.out):
        notify("No source is vowelled, so there is no text model, and output will have no marks.")
