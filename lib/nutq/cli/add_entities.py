"""Put trained models of entities into a model folder, whose default becomes `entities.default`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from
from nutq.errors import UserError
from nutq.recognizer.entity_folder import add_entities

_PARTS = {
    "tagger": "train-tagger",
    "ctc": "train-entity-ctc",
    "whisper": "train-entity-whisper",
    "bare_whisper": "train-entity-whisper --bare",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="the output of export-model")
    for name, command in _PARTS.items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=Path, metavar="DIR", help=f"the output of {command}")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    if not (trained := {name: folder for name in _PARTS if (folder := getattr(args, name))}):
        raise UserError("give --tagger, --ctc, --whisper or --bare-whisper")
    add_entities(args.model, trained, settings_from(args).entities.default)
