"""The units of an acoustic model. Nothing else knows their ids."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from nutq.errors import UserError
from nutq.lexicon.english import load_cmudict
from nutq.lexicon.units.base import CharacterUnits, Units
from nutq.lexicon.units.graphemes import GraphemeUnits
from nutq.lexicon.units.letters import LetterUnits
from nutq.lexicon.units.phones import PhoneUnits
from nutq.lexicon.units.pieces import PieceUnits
from nutq.lexicon.units.published import PublishedUnits
from nutq.settings.units import UnitsSettings

__all__ = ["CharacterUnits", "LetterUnits", "PublishedUnits", "Units", "load_units", "make_units"]

_KINDS: dict[str, type[Units]] = {
    units.kind: units
    for units in (LetterUnits, PieceUnits, PhoneUnits, GraphemeUnits, PublishedUnits)
}


def make_units(words: Iterable[str], settings: UnitsSettings, checkpoint: str = "") -> Units:
    """The units that the settings ask for, given the normalized words of the transcripts, and
    the checkpoint that the acoustic model starts from."""
    if settings.english:
        load_cmudict()  # fail now rather than in training
    match settings.kind:
        case "letters":
            return LetterUnits(settings.english)
        case "pieces":
            return PieceUnits.train(words, settings.pieces, settings.english)
        case "phones":
            return PhoneUnits(settings.pause_probability, settings.english)
        case "graphemes":
            return GraphemeUnits.train(words, settings.english)
        case "published":
            return PublishedUnits.of(checkpoint, settings.english)


def load_units(path: str | Path) -> Units:
    """Read the units.json that `Units.save` wrote."""
    try:
        arguments = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        kind, symbols = arguments.pop("kind"), tuple(arguments.pop("symbols"))
        units = _KINDS[kind](**arguments)
    except (ValueError, KeyError, TypeError, AttributeError, RuntimeError):
        raise UserError(f"{path}: not a file of units; `nutq make-units` writes one") from None
    if units.symbols != symbols:
        raise UserError(f"{path}: these are not the symbols of {units.name}; was the file edited?")
    return units
