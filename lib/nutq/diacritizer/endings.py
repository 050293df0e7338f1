"""Endings as they were spoken: at a pause a reader drops a vowel that the text keeps."""

from __future__ import annotations

from typing import Literal

import numpy as np

from nutq.text import MARK_CLASS, MARKS, join_marks, split_marks
from nutq.text.script import FATHA, FATHATAN, SHADDA, SUKUN, VOWELS

Endings = Literal["written", "spoken"]

# A model that learnt written endings goes on guessing them at a pause, so a doubt there says much.
_ODDS_AT_A_PAUSE, _ODDS_IN_THE_FLOW = 50.0, 0.15


def pausal(form: str) -> str:
    """A final vowel or tanwin becomes sukun, a shadda stays alone, and -an is read as -a."""
    letters, classes = split_marks(form)
    marks = [MARKS[mark] for mark in classes]
    if len(letters) > 1 and marks[-1].endswith(tuple(VOWELS)):
        marks[-1] = SHADDA if SHADDA in marks[-1] else SUKUN
    elif len(letters) > 1 and letters[-1] in "اى":
        marks[-2] = marks[-2].replace(FATHATAN, FATHA)
    return join_marks(letters, [MARK_CLASS[mark] for mark in marks])


def drop_ending(word: str, letters: np.ndarray, pause: bool, audio: np.ndarray | None) -> None:
    """Change the LETTERs of a normalized word to its pausal form, if that is how it was said. An
    ending that `word` has is kept. `audio` has its (letters, 15) log probabilities; without them,
    the pause decides."""
    shapes, given = split_marks(word)
    written = letters["mark"].tolist()
    spoken = split_marks(pausal(join_marks(shapes, written)))[1]
    for place in np.flatnonzero(np.not_equal(written, spoken)):
        if MARKS[given[place]] not in ("", SHADDA):
            continue
        dropped = float(pause)
        if audio is not None:
            heard = np.exp(audio[place, [0, spoken[place]]]).sum().clip(max=1)
            weighed = heard * (_ODDS_AT_A_PAUSE if pause else _ODDS_IN_THE_FLOW)
            dropped = weighed / (weighed + 1 - heard)
        if dropped > 0.5:
            letters["mark"][place], letters["confidence"][place] = spoken[place], dropped
        else:
            letters["confidence"][place] *= 1 - dropped
