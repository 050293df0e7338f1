"""Many clips at once. Side by side, a core each, they take less time than all cores on each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer

MOST_THREADS = 8  # with more cores than this, the networks use them all for each clip in turn
TEXT_AT_ONCE = 60_000  # characters

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    recognizer: Recognizer, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `map`, with few items in hand. Afterwards torch has its threads again."""
    return _with_threads(lambda: recognizer.use_a_core_a_thread(MOST_THREADS), work, items)


def texts_side_by_side(work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
    """The same for parts of a text, which need no acoustic model. A lone part has all cores."""
    import torch

    first = list(islice(items, 2))
    threads = 1 if len(first) > 1 else torch.get_num_threads()
    return _with_threads(lambda: torch.set_num_threads(threads), work, chain(first, items))


def _with_threads(
    set_threads: Callable[[], None], work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    import torch

    from nutq.search.threads import in_threads

    threads = torch.get_num_threads()
    set_threads()
    try:
        yield from in_threads(work, items, MOST_THREADS)
    finally:
        torch.set_num_threads(threads)
