"""What a spelling, with all its marks or only some, says about a word's form."""

from __future__ import annotations

import re

from nutq.text import allowed_marks, is_fully_marked, split_marks
from nutq.text.script import (
    DAGGER,
    DAMMA,
    DAMMATAN,
    FATHA,
    FATHATAN,
    KASRA,
    KASRATAN,
    MARK_SIGNS,
    SHADDA,
    SUKUN,
    VOWELS,
)

_BARE_HAMZA_BELOW = re.compile(f"إ(?=[^{MARK_SIGNS}])")
_NEEDLESS_MARK = re.compile(f"(?<=.ا)[{MARK_SIGNS}]+|(?<={DAMMA}و|{KASRA}ي){SUKUN}")
_TANWIN = f"[{FATHATAN}{DAMMATAN}{KASRATAN}]"
_IMPOSSIBLE = re.compile(
    f"^[^ل]{SUKUN}"  # only the lam of command can open a word without a vowel
    f"|{_TANWIN}(?![اىو]?{DAGGER}?$)"
    f"|^(?:[وف]{FATHA})?(?:ب{KASRA})?ال(?:{SUKUN}[^ت]|.{SHADDA}).*{_TANWIN}"  # with the article
    f"|[{DAMMA}{KASRA}{SUKUN}]ة|[{DAMMA}{SUKUN}]ى"
)
_ANY = f"[{MARK_SIGNS}]*"
_ENDING = re.compile(
    f"[{VOWELS}{SUKUN}]((?:[هك]{_ANY}(?:م{_ANY}ا?|ن{SHADDA}{_ANY}|ا)?|ن{_ANY}[اي])?)$"
)
_DISCORDANT_PRONOUN = re.compile(
    f"(?:{KASRA}ه{DAMMA}|[{FATHA}{DAMMA}]ه{KASRA})(?:م{SUKUN}|م{FATHA}ا|ن{SHADDA}{FATHA})?$"
)
_PRONOUN_VOWEL = re.compile(f"(?<=^ه)[{DAMMA}{KASRA}]")


def regularize(spelling: str) -> str:
    """Undo some books' habits: no kasra under إ, a mark on an inner alif or on a long vowel."""
    return _NEEDLESS_MARK.sub("", _BARE_HAMZA_BELOW.sub("إ" + KASRA, spelling))


def is_possible(form: str) -> bool:
    """False for marks that no word has, such as tanwin in the middle."""
    return _IMPOSSIBLE.search(form) is None


def is_plausible(form: str) -> bool:
    """A stricter test for a guess, whose marks were chosen one by one."""
    regular = regularize(form) == form and not _DISCORDANT_PRONOUN.search(form)
    return regular and is_fully_marked(form) and is_possible(form)


def agrees(form: str, spelling: str) -> bool:
    """Whether a form of the same letters has every mark that the spelling gives."""
    allowed = allowed_marks(*split_marks(spelling), "partial")
    return all(marks >> mark & 1 for marks, mark in zip(allowed, split_marks(form)[1], strict=True))


def without_ending(form: str) -> str:
    """A form less its case ending, and the vowel of a pronoun after it, which follows suit."""
    return _ENDING.sub(lambda ending: _PRONOUN_VOWEL.sub("", ending[1]), form, count=1)
