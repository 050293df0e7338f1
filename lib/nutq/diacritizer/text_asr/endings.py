"""Speaker-adaptive sukun: a speaker who mostly drops case endings is taken to drop them all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from nutq.diacritizer.endings import pausal
from nutq.text import is_arabic, split_marks
from nutq.text.script import SUKUN, VOWELS


def sukun_shares(utterances: Iterable[tuple[str, str]]) -> dict[str, float]:
    """From (speaker, normalized text): the share of sukun among each named speaker's words that
    end in sukun, a short vowel or tanwin."""
    endings: Counter[str] = Counter()
    sukuns: Counter[str] = Counter()
    for speaker, text in utterances:
        for word in filter(is_arabic, text.split()):
            if speaker and word[-1] in VOWELS + SUKUN:
                endings[speaker] += 1
                sukuns[speaker] += word[-1] == SUKUN
    return {speaker: sukuns[speaker] / count for speaker, count in endings.items()}


def with_sukun(form: str, given: str) -> str:
    """The form with sukun for its last letter's vowel or tanwin, unless that was given."""
    if not is_arabic(form) or form[-1] not in VOWELS:
        return form
    return form if split_marks(form)[1][-1] == split_marks(given)[1][-1] else pausal(form)
