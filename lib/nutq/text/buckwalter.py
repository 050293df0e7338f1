"""Buckwalter's one-to-one transliteration."""

from __future__ import annotations

from nutq.text.script import DAGGER, LETTERS, MARK_SIGNS

_ARABIC = LETTERS + MARK_SIGNS + DAGGER + "ٱـ"
_LATIN = "'|>&<}AbptvjHxd*rzs$SDTZEgfqklmnhwYy" + "PJRVG" + "FNKaui~o" + "`{_"
_TO_ARABIC = str.maketrans(_LATIN, _ARABIC)
_TO_LATIN = str.maketrans(_ARABIC, _LATIN)


def from_buckwalter(text: str) -> str:
    return text.translate(_TO_ARABIC)


def to_buckwalter(text: str) -> str:
    return text.translate(_TO_LATIN)
