"""The units of an acoustic model. Nothing else knows their ids."""

from __future__ import annotations

import json
from pathlib import Path

from nutq.errors import UserError
from nutq.lexicon.units.base import Units
from nutq.lexicon.units.letters import LetterUnits

__all__ = ["LetterUnits", "Units", "load_units"]

_KINDS = {units.kind: units for units in (LetterUnits,)}


def load_units(path: str | Path) -> Units:
    """Read the units.json that `Units.save` wrote."""
    try:
        arguments = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        kind, symbols = arguments.pop("kind"), tuple(arguments.pop("symbols"))
        units = _KINDS[kind](**arguments)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path}: not a file of units; `nutq make-units` writes one") from None
    if units.symbols != symbols:
        raise UserError(f"{path}: these are not the symbols of {units.name}; was the file edited?")
    return units
