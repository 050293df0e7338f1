"""Many clips at once. Side by side, a core each, they take less time than all cores on each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer

MOST_THREADS = 8  # with more cores than this, the networks use them all for each clip in turn

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    recognizer: Recognizer, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `map`, with few items in hand. Afterwards torch has its threads again."""
    import torch

    from nutq.search.threads import in_threads

    threads = torch.get_num_threads()
    recognizer.use_a_core_a_thread(MOST_THREADS)
    try:
        yield from in_threads(work, items, MOST_THREADS)
    finally:
        torch.set_num_threads(threads)
