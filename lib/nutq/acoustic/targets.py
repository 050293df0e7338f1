"""Transcripts as training targets: each word with the vowellings that agree with it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from nutq.graphs.vowelling import GivenWord, spells_by_letter
from nutq.lexicon.units import Units
from nutq.text import (
    ANY_MARK,
    MARKS,
    Vowelling,
    allowed_marks,
    is_arabic,
    is_fully_marked,
    split_marks,
    strip_marks,
)

Prior = Callable[[str], list[GivenWord]]  # a sentence's words; each one's weights sum to 1

_MAY_BE_BARE = "اآىويل"
_LABELS_A_LETTER = 1.7  # on average, with its mark


def target_words(
    sentence: str, vowelling: Vowelling, units: Units, prior: Prior | None
) -> list[GivenWord]:
    """Digits and foreign words become wildcards, and neighbouring wildcards become one."""
    words = given_words(sentence, vowelling, units, prior)
    return [words[place] for place in distinct_words(words, units)]


def given_words(
    sentence: str, vowelling: Vowelling, units: Units, prior: Prior | None
) -> list[GivenWord]:
    if vowelling != "full" and units.writes_marks and prior is not None:
        return prior(sentence)
    return [_as_written(word, units) for word in sentence.split()]


def distinct_words(words: Sequence[GivenWord], units: Units) -> list[int]:
    """The places of the words, but for a wildcard that follows another."""
    return [
        place
        for place, (before, word) in enumerate(zip([None, *words], words, strict=False))
        if not (before and _is_wildcard(before, units) and _is_wildcard(word, units))
    ]


def frames_needed(sentence: str, units: Units) -> int:
    """CTC spends a frame on each label, and a blank between two that are the same."""
    return sum(_word_frames(word, units) + 1 for word in sentence.split()) - 1


def _as_written(word: str, units: Units) -> GivenWord:
    """Even fully vowelled text forgets a mark here and there. A consonant certainly has one, so
    there all marks are alike, and the model never learns to drop them."""
    if not (is_arabic(word) and units.writes_marks) or is_fully_marked(word):
        return GivenWord(strip_marks(word), forms={word: 0.0})
    letters, classes = split_marks(word)
    allowed = np.array(allowed_marks(letters, classes, "full"))
    allowed[(allowed == ANY_MARK) & [letter not in _MAY_BE_BARE for letter in letters]] -= 1
    allows = (allowed[:, None] >> np.arange(len(MARKS)) & 1).astype(bool)
    return GivenWord(letters, np.where(allows, -np.log(allows.sum(1, keepdims=True)), -np.inf))


def _is_wildcard(word: GivenWord, units: Units) -> bool:
    by_letter = word.mark_weights is not None and spells_by_letter(word.letters, units)
    return not (by_letter or any(map(units.spell, word.forms)))


@lru_cache(maxsize=1 << 18)
def _word_frames(word: str, units: Units) -> int:
    if units.writes_marks and is_arabic(word) and not is_fully_marked(word):
        return round(_LABELS_A_LETTER * len(strip_marks(word)))
    ids = next((ids for ids, _ in units.spell(word)), (units.boundary,))
    return len(ids) + sum(first == second for first, second in pairwise(ids))
