"""From each word's tag probabilities, whichever model gave them, to a valid BIO sequence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from nutq.text.tags import OUTSIDE, may_follow

_LEAST = 1e-30  # so that some valid sequence is always possible


@dataclass(frozen=True)
class TagScores:
    tags: tuple[str, ...]  # O is the first
    probabilities: np.ndarray  # (words, tags)

    @classmethod
    def joined(cls, parts: Sequence[TagScores]) -> TagScores:
        """Of one model, for one text after another."""
        if not parts:
            return cls((OUTSIDE,), outside(0, [OUTSIDE]))
        return cls(parts[0].tags, np.concatenate([part.probabilities for part in parts]))

    def best(self) -> tuple[tuple[str, ...], np.ndarray]:
        """The likeliest sequence in which every I- tag continues an entity of its type, and the
        probability of each of its tags."""
        moves = _moves(self.tags)
        scores, sources = np.where(np.arange(len(self.tags)), -np.inf, 0.0), []
        for own in np.log(self.probabilities.astype(float).clip(_LEAST)):
            arriving = scores[:, None] + moves
            sources.append(arriving.argmax(0))
            scores = arriving.max(0) + own
        path = [int(scores.argmax())]
        for source in reversed(sources):
            path.append(int(source[path[-1]]))
        path = path[-2::-1]
        return tuple(self.tags[tag] for tag in path), self.probabilities[np.arange(len(path)), path]


def outside(words: int, tags: Sequence[str]) -> np.ndarray:
    """Probabilities for words of which nothing is known: none is part of an entity."""
    return np.tile(np.array(tags) == OUTSIDE, (words, 1)).astype(np.float32)


@cache
def _moves(tags: tuple[str, ...]) -> np.ndarray:
    return np.where([[may_follow(before, tag) for tag in tags] for before in tags], 0.0, -np.inf)
