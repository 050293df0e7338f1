"""A step's output folder, which appears whole or not at all, whenever the step is killed."""

import fcntl
import itertools
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nutq.errors import UserError
from nutq.pipeline.digests import list_files
from nutq.pipeline.layout import LOGS, PARTIAL_SUFFIX, STAMP, read_record, write_record
from nutq.pipeline.stamp import Stamp

_KEY = "nutq_stamp"  # also the proof that nutq made a folder
_LOCK_PATIENCE = 3.0  # seconds, for the jobs of a run that was just killed to end


def read_stamp(folder: Path) -> Stamp | None:
    return read_record(folder / STAMP).get(_KEY)


class Output:
    def __init__(self, path: str | Path, trained: bool = False) -> None:
        self.path = Path(os.path.realpath(path))
        self.partial = Path(f"{self.path}{PARTIAL_SUFFIX}")
        self._trash = self.path.parent / f".{self.path.name}.trash"
        self._trained = trained

    def check_ownership(self) -> None:
        for folder in (self.path, self.partial):
            if folder.exists() and read_stamp(folder) is None and not _is_blank(folder):
                raise UserError(
                    f"{folder} exists, and no step made it; move it away or choose another output"
                )

    def missing_files(self) -> list[str]:
        return sorted(self._made().difference(list_files(self.path)))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Jobs inherit the lock, so it is held until the last one that might write has ended."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        path = self.path.parent / f".{self.path.name}.lock"
        with path.open("a") as file:
            os.set_inheritable(file.fileno(), True)
            deadline = time.monotonic() + _LOCK_PATIENCE
            while not _try_lock(file.fileno()):
                if time.monotonic() > deadline:
                    raise UserError(f"{self.path} is busy: another run is making it")
                time.sleep(0.1)
            yield
            path.unlink(missing_ok=True)

    def start(self, stamp: Stamp, resume: bool) -> None:
        if not resume:
            self._retire(self.partial)
            self.partial.mkdir()
            write_record(self.partial / STAMP, {_KEY: stamp})
        (self.partial / LOGS).mkdir(exist_ok=True)

    def finish(self, stamp: Stamp) -> None:
        write_record(self.partial / STAMP, {_KEY: stamp, "made": list(list_files(self.partial))})
        self._retire(self.path)
        self.partial.rename(self.path)

    def _made(self) -> set[str]:
        return set(read_record(self.path / STAMP).get("made", ()))

    def _edited(self) -> bool:
        """Whether a file has been added or changed since the stamp, which is written last."""
        made, finished = self._made(), (self.path / STAMP).stat().st_mtime_ns
        return any(
            name not in made or (self.path / name).stat().st_mtime_ns > finished
            for name in list_files(self.path)
        )

    def _retire(self, folder: Path) -> None:
        """Deletes a folder, unless it holds a trained model or someone's own work."""
        shutil.rmtree(self._trash, ignore_errors=True)
        if not folder.exists():
            return
        if any(list_files(folder)) and (self._trained or (folder == self.path and self._edited())):
            shelf = folder.parent / "stale"
            shelf.mkdir(exist_ok=True)
            names = (shelf / f"{folder.name}.{number}" for number in itertools.count(1))
            aside = folder.rename(next(name for name in names if not name.exists()))
            print(f"the stale {folder.name} is kept as {aside}", file=sys.stderr)
        else:
            shutil.rmtree(folder.rename(self._trash))


def _is_blank(folder: Path) -> bool:
    """Empty, but perhaps for the draft of a stamp."""
    return folder.is_dir() and all(name.startswith(f".{STAMP}") for name in os.listdir(folder))


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some cluster file systems have no locks, and work goes on without
        return not isinstance(error, BlockingIOError)
    return True
