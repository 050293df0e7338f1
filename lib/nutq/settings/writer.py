"""Resolved settings as TOML that the loader reads back unchanged."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any


def to_toml(settings: Any) -> str:
    """Every key of a settings dataclass, or of its values as a dictionary."""
    values = settings if isinstance(settings, dict) else asdict(settings)
    return "\n".join(_lines(values, "")).strip() + "\n"


def _lines(table: dict[str, Any], prefix: str) -> Iterator[str]:
    for name, value in table.items():
        if not isinstance(value, dict):
            yield f"{_key(name)} = {_value(value)}"
    for name, value in table.items():
        if isinstance(value, dict):
            yield f"\n[{prefix}{_key(name)}]"
            yield from _lines(value, f"{prefix}{_key(name)}.")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # TOML forbids DEL
