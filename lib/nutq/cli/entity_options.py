"""The options by which `nutq transcribe` finds named entities."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from nutq.errors import UserError
from nutq.recognizer.entity_folder import ENTITY_SYSTEMS
from nutq.recognizer.formats import Format

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer


def add_entity_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--entities", action="store_true", help="find named entities; for tsv and json")
    add("--entity-system", choices=("default", *ENTITY_SYSTEMS), help="implies --entities")


def entity_system(args: Namespace, recognizer: Recognizer, form: Format) -> str | None:
    """The system asked for, if any. Options of recognition call for the cascade."""
    if not (args.entities or args.entity_system):
        return None
    if form.suffix != ".json" and (form.suffix != ".tsv" or args.speakers):
        raise UserError("entities are written only as json, or as tsv without --speakers")
    options = args.grammar, args.boost, args.passes, args.group, args.speakers
    needs_cascade = any(options) or args.system != "default"
    asked = args.entity_system or ("cascade" if needs_cascade else "default")
    if (system := recognizer.entities.resolved(asked)) != "cascade" and needs_cascade:
        raise UserError(f"the entity system {system} takes no options of recognition; cascade does")
    return system
