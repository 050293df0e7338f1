"""Progress bars and notices, all on stderr so that stdout holds only results."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(
    items: Iterable[Item], description: str, total: int | None = None, initial: int = 0
) -> Iterator[Item]:
    """Iterate under a bar, which appears only if the work takes a while."""
    interval = 0.2 if sys.stderr.isatty() else 30  # a log file wants few lines
    pace = {"delay": 2, "mininterval": interval, "maxinterval": 60}
    yield from tqdm(items, description, total, initial=initial, leave=False, **pace)


def notify(message: str) -> None:
    """Print a line without breaking a bar."""
    tqdm.write(message, file=sys.stderr)
