"""Speech and text reduced to what bare and vowelled transcripts share: letters without marks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from nutq.lexicon.phones import CONSONANTS, FOREIGN_CONSONANTS
from nutq.lexicon.units import Units
from nutq.text import is_arabic, normalize, strip_marks

SPACE = 0
_ALIKE = str.maketrans("أإآىةؤئ", "ااايهءء")  # what writers confuse
_AUDIBLE = 0.05  # a frame with less probability of any letter is silence
_FRAMES_AT_ONCE = 10_000
_LETTERS_A_DIGIT = 10  # at most, with their spaces


class Sounds(NamedTuple):
    """What may be a letter or a space, in the order heard."""

    probs: np.ndarray  # (sounds, symbols); the rest of 1 is the probability that it is nothing
    starts: np.ndarray  # frames
    ends: np.ndarray


class Skeleton:
    """The symbols are a space and the units' letters, or for phones their consonants."""

    def __init__(self, units: Units) -> None:
        self.units = units
        letters = [_letters(symbol, units) for symbol in units.symbols]
        letters[units.boundary] = " "
        alphabet = sorted(set("".join(letters)))
        self.wildcard = len(alphabet)  # one more symbol, which stands for any
        self._spellings = [[alphabet.index(letter) for letter in own] for own in letters]
        # Which symbol each unit has in each place; only pieces have more than one.
        self._places = np.zeros((max(map(len, letters)), len(letters), len(alphabet)), np.float32)
        for unit, spelling in enumerate(self._spellings):
            self._places[range(len(spelling)), unit, spelling] = 1

    def spell(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The symbols of normalized words with spaces between, and each word's (start, end)."""
        spelt = list(map(cache(self._spell), words))
        sizes = np.array([len(word) for word in spelt])
        ends = np.cumsum(sizes + 1) - 1
        tokens = np.array([symbol for word in spelt for symbol in (*word, SPACE)][:-1])
        return tokens, np.column_stack([ends - sizes, ends])

    def hear(self, log_probs: np.ndarray) -> Sounds:
        blocks = np.array_split(log_probs, len(log_probs) // _FRAMES_AT_ONCE + 1)
        places = [_sounds(blocks, symbols) for symbols in self._places]
        probs, starts, ends = map(np.concatenate, zip(*places, strict=True))
        order = np.argsort(starts, kind="stable")
        return Sounds(probs[order], starts[order], ends[order])

    def _spell(self, word: str) -> list[int]:
        ids = next((ids for ids, _ in self.units.spell(word)), ())
        most = sum(_LETTERS_A_DIGIT if character.isdigit() else 2 for character in word)
        return [symbol for unit in ids for symbol in self._spellings[unit]] or [
            self.wildcard
        ] * most


def _letters(symbol: str, units: Units) -> str:
    if not units.reads_text:
        return symbol if symbol in CONSONANTS + FOREIGN_CONSONANTS else ""
    letters = strip_marks(normalize(symbol))
    return letters.translate(_ALIKE) if is_arabic(letters) else ""


def _sounds(blocks: Sequence[np.ndarray], symbols: np.ndarray) -> Sounds:
    """Neighbouring frames with the same likeliest symbol are one sound."""
    kept, audible = [], []
    for block in blocks:
        probs = np.exp(block, dtype=np.float32) @ symbols
        audible.append(probs.sum(1) > _AUDIBLE)
        kept.append(probs[audible[-1]])
    probs, frames = np.concatenate(kept), np.flatnonzero(np.concatenate(audible))
    if not len(frames):
        return Sounds(probs, frames, frames)
    new = (np.diff(frames, prepend=-2) > 1) | (np.diff(probs.argmax(1), prepend=-1) != 0)
    firsts = np.flatnonzero(new)
    peaks = np.maximum.reduceat(probs, firsts)
    peaks /= peaks.sum(1, keepdims=True).clip(1)
    return Sounds(peaks, frames[firsts], np.maximum.reduceat(frames, firsts) + 1)
