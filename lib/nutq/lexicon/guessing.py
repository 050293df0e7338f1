"""Several likely forms of a word, from a model of each letter's mark."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import nlargest

import numpy as np

from nutq.lexicon.spellings import is_plausible
from nutq.progress import progress
from nutq.text import MARKS, allowed_marks, join_marks, split_marks
from nutq.text.script import DAGGER

MarkModel = Callable[[list[str]], list[np.ndarray]]  # spellings -> (letters, 15) log probabilities

_BATCH = 4096
_LEAST_ODDS = 0.03  # of a guess against the best one
_CLASS_BITS = 1 << np.arange(len(MARKS))


def guess_forms(
    spellings: Iterable[str], model: MarkModel, most: int
) -> dict[str, dict[str, float]]:
    """For each spelling, the likeliest forms that keep its marks, with shares that sum to one."""
    ordered = sorted(set(spellings), key=lambda spelling: (len(spelling), spelling))
    batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
    return {
        spelling: _best_forms(spelling, log_probs, most)
        for batch in progress(batches, "Vowelling words")
        for spelling, log_probs in zip(batch, model(batch), strict=True)
    }


def _best_forms(spelling: str, log_probs: np.ndarray, most: int) -> dict[str, float]:
    letters, given = split_marks(spelling)
    allowed = np.array(allowed_marks(letters, given, "partial"))[:, None] & _CLASS_BITS
    log_probs = np.where(allowed, np.maximum(log_probs, -1e4), -np.inf)
    odds = np.exp(log_probs - log_probs.max(axis=1, keepdims=True))
    best = tuple(odds.argmax(axis=1).tolist())
    beam = [(1.0, best)]
    rivals = np.argwhere(odds >= _LEAST_ODDS).tolist()
    for letter, mark in rivals:
        if mark != best[letter]:
            beam += [
                (score * float(odds[letter, mark]), (*marks[:letter], mark, *marks[letter + 1 :]))
                for score, marks in beam
                if marks[letter] == best[letter]
            ]
            beam = nlargest(2 * most, beam)  # with room for impossible ones
    forms = [(_write(spelling, marks), score) for score, marks in beam if score >= _LEAST_ODDS]
    kept = ([form for form in forms if is_plausible(form[0])] or forms[:1])[:most]
    total = sum(score for _, score in kept)
    return {form: score / total for form, score in kept}


def _write(spelling: str, marks: tuple[int, ...]) -> str:
    """The spelling's letters and dagger alifs with these marks."""
    pieces, done = [], 0
    for part in spelling.split(DAGGER):
        letters = split_marks(part)[0]
        pieces.append(join_marks(letters, marks[done : done + len(letters)]))
        done += len(letters)
    return DAGGER.join(pieces)
