"""A matched recording as training segments, and what is left out of them."""

from __future__ import annotations

from typing import NamedTuple

from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES
from nutq.graphs.matching import Match
from nutq.text.written import written_words

UNSPOKEN, UNTRANSCRIBED = "unspoken", "untranscribed"
TOO_LONG, FRAGMENT = "too long", "fragment"
_FEWEST_WORDS = 3  # between mismatches, whose edges are uncertain


class Excerpt(NamedTuple):
    text: str  # as it was written
    start: float | None = None  # seconds; unspoken text has none
    end: float | None = None
    why: str = ""  # it is left out

    def cells(self, offset: float = 0.0) -> dict[str, str]:
        times = {"start": self.start, "end": self.end}
        cells = {name: "" if t is None else f"{offset + t:.2f}" for name, t in times.items()}
        return cells | {"text": self.text} | ({"why": self.why} if self.why else {})


def training_segments(text: str, match: Match) -> tuple[list[Excerpt], list[Excerpt]]:
    """Those to train on, and the rest, given the match of the text's normalized words."""
    written = written_words(text)

    def excerpt(words: range, frames: range | None, why: str) -> Excerpt:
        own = Excerpt(" ".join(written[words.start : words.stop]), why=why)
        if frames is None:
            return own
        return own._replace(start=frames.start / FRAME_RATE, end=frames.stop / FRAME_RATE)

    excerpts = []
    for words, frames in match.stretches:
        fragment = len(words) < min(_FEWEST_WORDS, len(written))
        why = TOO_LONG if len(frames) > MAX_FRAMES else FRAGMENT * fragment
        excerpts.append(excerpt(words, frames, why))
    excerpts += [excerpt(words, None, UNSPOKEN) for words in match.unspoken]
    excerpts += [excerpt(range(0), frames, UNTRANSCRIBED) for frames in match.untranscribed]
    return [each for each in excerpts if not each.why], [each for each in excerpts if each.why]
