"""Utterances side by side, on all cores. The kernels release the GIL."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from numba.core import config

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # items in hand for each thread


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None
) -> Iterator[Result]:
    """As `map`, with a thread for each core that the process may use, or NUMBA_NUM_THREADS."""
    cores: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    threads = min(cores, most or cores)
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= _AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
