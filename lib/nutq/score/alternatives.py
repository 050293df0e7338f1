"""NIST's alternations, `{ this / that / @ }`, each settled in favour of the fewest errors."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import product
from math import prod

_ALTERNATION = re.compile(r"\{([^{}]*/[^{}]*)\}")
_NOTHING = "@"
_MOST_COMBINATIONS = 256


def settle(reference: str, hypothesis: str, cost: Callable[[str, str], float]) -> tuple[str, str]:
    """The cheapest reading of both texts. All combinations are tried where they are few;
    otherwise neighbouring alternations are settled together, from first to last."""
    slots = _slots(reference)
    middle = len(slots)
    slots += _slots(hypothesis)
    if len(slots) == 2:
        return reference, hypothesis
    best = [options[0] for options in slots]

    def texts(choice: list[str]) -> tuple[str, str]:
        return " ".join(choice[:middle]), " ".join(choice[middle:])

    start = 0
    while start < len(slots):
        end = start + 1
        while end < len(slots) and prod(map(len, slots[start : end + 1])) <= _MOST_COMBINATIONS:
            end += 1
        choices = ([*best[:start], *part, *best[end:]] for part in product(*slots[start:end]))
        best = min(choices, key=lambda choice: cost(*texts(choice)))
        start = end
    return texts(best)


def _slots(text: str) -> list[list[str]]:
    """A text's stretches, each with its possible readings."""
    return [
        ["" if option.strip() == _NOTHING else option for option in stretch.split("/")]
        if index % 2
        else [stretch]
        for index, stretch in enumerate(_ALTERNATION.split(text))
    ]
