"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.settings import Settings
from nutq.settings.loader import load_settings


def add_input_arguments(parser: ArgumentParser, **commands: str) -> None:
    """A positional argument for each folder, by the command that makes it."""
    for name, command in commands.items():
        parser.add_argument(name, type=Path, help=f"the output of {command}")


def add_settings_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        action="append",
        default=[],
        metavar="FILE",
        help="settings in TOML; a later file overrides an earlier one",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="SECTION.KEY=VALUE",
        help="one setting, which overrides every file",
    )


def settings_from(args: Namespace) -> Settings:
    return load_settings(args.config, args.set)
