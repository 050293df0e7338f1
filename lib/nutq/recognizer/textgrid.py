"""Praat's TextGrid, in its long text form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TextIO

Interval = tuple[float, float, str]  # start and end in seconds, and the label

_SHORTEST = 0.001


def write_textgrid(
    stream: TextIO, tiers: Mapping[str, Iterable[Interval]], duration: float
) -> None:
    """Each tier's intervals are in order of time."""
    filled = {name: list(_gapless(intervals)) for name, intervals in tiers.items()}
    end = max(round(duration, 3), _SHORTEST, *(tier[-1][1] for tier in filled.values() if tier))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(filled)}", "item []:"]
    for number, (name, tier) in enumerate(filled.items(), 1):
        if (last := tier[-1][1] if tier else 0.0) < end:
            tier.append((last, end, ""))
        fields = ['class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end}"]
        fields.append(f"intervals: size = {len(tier)}")
        for place, (start, stop, label) in enumerate(tier, 1):
            fields += [f"intervals [{place}]:", f"    xmin = {start}", f"    xmax = {stop}"]
            fields.append(f"    text = {_quoted(label)}")
        lines += [f"    item [{number}]:", *(" " * 8 + field for field in fields)]
    stream.writelines(line + "\n" for line in lines)


def _gapless(intervals: Iterable[Interval]) -> Iterator[Interval]:
    """Praat takes no gap, no overlap, and no interval without a length."""
    time = 0.0
    for start, end, label in intervals:
        if (start := round(start, 3)) > time:
            yield time, start, ""
        start = max(start, time)
        time = round(max(end, start + _SHORTEST), 3)
        yield start, time, label


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
