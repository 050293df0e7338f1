"""A step's stamp: all that decides its output, and in words how two stamps differ."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nutq.errors import UserError
from nutq.pipeline.digests import Digests
from nutq.pipeline.layout import FILES_READ, FILES_READ_DIGESTS, read_record, write_record
from nutq.settings import Settings

Stamp = dict[str, Any]  # "reads" and "values" are lists; "settings" and "code" go by name


def select_settings(
    settings: Settings, keys: Sequence[str], ignored: Sequence[str] = ()
) -> dict[str, Any]:
    """The values under `keys`, each a section or a single key, by their dotted names."""
    flat = dict(_flatten(json.loads(json.dumps(asdict(settings))), ""))

    def under(key: str) -> set[str]:
        names = {name for name in flat if f"{name}.".startswith(f"{key}.")}
        if not names:
            raise UserError(f"there is no setting {key}")
        return names

    chosen = set().union(*map(under, keys)).difference(*map(under, ignored))
    return {name: flat[name] for name in sorted(chosen)}


def _flatten(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def differences(old: Stamp, new: Stamp, reads: Sequence[str]) -> Iterator[str]:
    """Why `new` is not `old`. `reads` names its inputs; one whose digest is None is not judged."""
    if len(old["reads"]) != len(new["reads"]):
        yield f"it has {len(new['reads'])} inputs instead of {len(old['reads'])}"
    else:
        for path, before, now in zip(reads, old["reads"], new["reads"], strict=True):
            if now not in (before, None):
                yield f"{path} has changed"
    if old["values"] != new["values"]:
        yield "the name or location of an input has changed"
    for key in _changed(old["settings"], new["settings"]):
        before, now = (json.dumps(s["settings"].get(key), ensure_ascii=False) for s in (old, new))
        yield f"{key} has changed from {before} to {now}"
    for name in _changed(old["code"], new["code"]):
        yield f"{name} has changed"


def _changed(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [key for key in old | new if old.get(key) != new.get(key)]


def record_files_read(folder: Path, digests: Digests) -> None:
    """Turns a step's list of further files into their digests.

    These count as part of its output, so the next step also notices when one of the files changes.
    """
    listing = folder / FILES_READ
    if listing.exists():
        lines = listing.read_text(encoding="utf-8", errors="surrogateescape").split("\n")
        paths = sorted({str(Path(line).absolute()) for line in lines if line})
        write_record(folder / FILES_READ_DIGESTS, {path: digests.of_file(path) for path in paths})
        listing.unlink()


def changed_files_read(folder: Path, digests: Digests) -> Iterator[str]:
    for path, digest in read_record(folder / FILES_READ_DIGESTS).items():
        if digests.of_file(path) != digest:
            yield f"{path} has changed"
