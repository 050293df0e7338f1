"""Digests of the content of files and folders, cached by size and time."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from nutq.pipeline.layout import BOOKKEEPING, STAMP, WORK_MARKER, read_record, write_record

UNREADABLE = "unreadable"


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def list_files(folder: str | Path, skip: Collection[str] = ()) -> Iterator[str]:
    """Paths, relative to `folder`, of the files that count as its content.

    Hidden files, a step's bookkeeping, and work folders inside it do not; nor do those in `skip`.
    """

    def walk(path: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[str]:
        real = os.path.realpath(path)
        if real in ancestors or real in skip or not os.access(path, os.R_OK | os.X_OK):
            return
        entries = {entry.name: entry for entry in os.scandir(path)}
        if prefix and WORK_MARKER in entries:
            return
        ignored = ("__pycache__", *(BOOKKEEPING if STAMP in entries else ()))
        for name in sorted(entries):
            if name.startswith(".") or name in ignored:
                continue
            if entries[name].is_dir():
                yield from walk(entries[name].path, f"{prefix}{name}/", (*ancestors, real))
            elif entries[name].is_file():
                yield prefix + name

    return walk(os.fspath(folder), "", ())


class Digests:
    """Reads each file once, and again only when its size or time has changed."""

    def __init__(self, *caches: Path) -> None:
        self._saved: dict[str, list[Any]] = {}
        for cache in caches:
            self._saved |= read_record(cache)
        self._used: dict[str, list[Any]] = {}

    def of_path(self, path: str, skip: Collection[str] = ()) -> str:
        path = os.path.realpath(path)
        if not os.path.isdir(path):
            return self.of_file(path)
        names = list_files(path, skip)
        return text_digest("".join(f"{name}\0{self.of_file(f'{path}/{name}')}" for name in names))

    def of_file(self, path: str) -> str:
        try:
            return self.cached(path, _content_digest)
        except OSError:  # the step that needs the file says so, with the line that names it
            return UNREADABLE

    def cached(self, path: str, compute: Callable[[str], Any]) -> Any:
        """`compute(path)`, which must return what JSON can hold."""
        key = f"{compute.__name__} {path}"
        if key not in self._used:
            status = os.stat(path)
            # A copy can bring its modification time along, but never its change time.
            version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            saved = self._saved.get(key)
            self._used[key] = saved if saved and saved[0] == version else [version, compute(path)]
        return self._used[key][1]

    @property
    def changed(self) -> bool:
        return not self._used.items() <= self._saved.items()

    def save(self, cache: Path) -> None:
        cache.parent.mkdir(exist_ok=True)
        write_record(cache, self._used, indent=None)


def _content_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
