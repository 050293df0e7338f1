"""Finished rows, kept beside the output until it is whole, so that a stopped command resumes."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TextIO

from nutq.progress import notify

_SUFFIX = ".nutq-resume"


class Journal:
    def __init__(self, done: dict[str, Any], stream: TextIO | None) -> None:
        self.done, self._stream = done, stream

    def add(self, key: str, result: Any) -> None:
        self.done[key] = result
        if self._stream:
            print(json.dumps([key, result], ensure_ascii=False), file=self._stream, flush=True)


@contextmanager
def journal_beside(output: Path | None) -> Iterator[Journal]:
    """It is removed if the block ends without an error. Only a file can have one."""
    if output is None or (output.exists() and not output.is_file()):
        yield Journal({}, None)
        return
    path, done = output.with_name(output.name + _SUFFIX), {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError):  # the last line may have been cut short
            key, done[key] = json.loads(line)
    if done:
        notify(f"Resuming from {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a", encoding="utf-8") as stream:
        stream.write("\n")
        yield Journal(done, stream)
    path.unlink()


def key_of(facts: object, files: Iterable[Path]) -> str:
    """For a result that depends on these facts, and on files as they are now."""
    states = [(f.name, (s := f.stat()).st_size, s.st_mtime_ns) for f in files if f.is_file()]
    return sha256(repr((facts, states)).encode()).hexdigest()[:32]
