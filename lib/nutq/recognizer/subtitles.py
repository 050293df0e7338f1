"""Timed words as SRT and WebVTT, in cues that are short enough to read."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import TYPE_CHECKING, NamedTuple, TextIO

from nutq.text import is_arabic, normalize, strip_marks

if TYPE_CHECKING:
    from nutq.recognizer.transcript import RecognizedWord, Segment

LINE_LETTERS = 42  # marks take no room. A cue has at most two lines
LONGEST_SECONDS = 7.0
_SHORTEST_SECONDS = 1.0  # a shorter cue stays on into the pause after it
_LONGEST_PAUSE = 1.5
_RIGHT_TO_LEFT, _JOINER = "\u200f", "\u2060"  # both invisible
_SRT_SYNTAX = re.compile(r"[<{\\]|--(?=>)")


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]
    speaker: str | None


def write_srt(stream: TextIO, segments: Sequence[Segment], speakers: bool = False) -> None:
    """SRT has no field for a speaker, so with `speakers` a line names each new one."""
    last = None
    for number, cue in enumerate(cues(segments), 1):
        name = [f"[{cue.speaker}]"] if speakers and cue.speaker not in (last, None) else []
        text, last = "\n".join(name + cue.lines), cue.speaker
        # Nor has it escapes, but no player sees a tag or an arrow that has a joiner inside.
        text = _SRT_SYNTAX.sub(rf"\g<0>{_JOINER}", text)
        stream.write(f"{number}\n{_times(cue).replace('.', ',')}\n{text}\n\n")


def write_vtt(stream: TextIO, segments: Sequence[Segment]) -> None:
    stream.write("WEBVTT\n\n")
    for cue in cues(segments):
        voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
        text = html.escape("\n".join(cue.lines), quote=False)
        stream.write(f"{_times(cue)}\n{voice}{text}\n\n")


def cues(segments: Sequence[Segment]) -> Iterator[Cue]:
    runs = [run for segment in segments for run in _readable(segment.words)]
    for words, following in zip_longest(runs, runs[1:]):
        start = words[0].start
        shown = min(start + _SHORTEST_SECONDS, following[0].start if following else float("inf"))
        lines = [_right_to_left(" ".join(word.text for word in line)) for line in _lines(words)]
        speaker = " ".join((words[0].speaker or "").split()) or None
        yield Cue(start, max(words[-1].end, shown), lines, speaker)


def _readable(words: Sequence[RecognizedWord]) -> Iterator[Sequence[RecognizedWord]]:
    """What is too long is cut at a pause that is long and near its middle."""
    pauses = [after.start - before.end for before, after in pairwise(words)]
    if not pauses or (
        words[-1].end - words[0].start <= LONGEST_SECONDS
        and max(pauses) <= _LONGEST_PAUSE
        and all(_widths(line)[-1] <= LINE_LETTERS for line in _lines(words))
    ):
        yield words
        return
    merits = [
        (pause > _LONGEST_PAUSE, (max(pause, 0) + 0.1) * min(cut, len(words) - cut))
        for cut, pause in enumerate(pauses, 1)
    ]
    cut = 1 + merits.index(max(merits))
    yield from _readable(words[:cut])
    yield from _readable(words[cut:])


def _lines(words: Sequence[RecognizedWord]) -> list[Sequence[RecognizedWord]]:
    """One line, or two that are as even as can be."""
    *widths, whole = _widths(words)
    if whole <= LINE_LETTERS or not widths:
        return [words]
    cut = 1 + widths.index(min(widths, key=lambda width: abs(2 * width + 1 - whole)))
    return [words[:cut], words[cut:]]


def _widths(words: Sequence[RecognizedWord]) -> list[int]:
    """Of a line that ends with each word."""
    return [width - 1 for width in accumulate(len(strip_marks(w.text)) + 1 for w in words)]


def _right_to_left(line: str) -> str:
    """A player takes a line's direction from its first letter."""
    arabic = list(map(is_arabic, normalize(line).split()))
    return _RIGHT_TO_LEFT + line if any(arabic) and not arabic[0] else line


def _times(cue: Cue) -> str:
    stamps = []
    for time in (cue.start, cue.end):
        minutes, milliseconds = divmod(round(1000 * time), 60_000)
        stamps.append(f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}")
    return " --> ".join(stamps)
