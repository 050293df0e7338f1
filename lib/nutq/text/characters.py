"""What each Unicode character stands for in Arabic text."""

from __future__ import annotations

import unicodedata
from functools import cache

from nutq.text.script import DAGGER, DAMMATAN, FATHATAN, KASRATAN, MARK_SIGNS, SUKUN

MADDA, HAMZA_ABOVE, HAMZA_BELOW = "\u0653", "\u0654", "\u0655"
COMBINERS = MADDA + HAMZA_ABOVE + HAMZA_BELOW

_EQUIVALENTS = {
    "ٱ": "ا",  # alif wasla
    "ٲ": "أ",
    "ٳ": "إ",
    "ی": "ي",  # Persian and Urdu keyboards
    "ک": "ك",
    "ھ": "ه",
    "ہ": "ه",
    "ۃ": "ة",
    "\u06e1": SUKUN,  # Quranic shapes of the marks
    "\u08f0": FATHATAN,
    "\u08f1": DAMMATAN,
    "\u08f2": KASRATAN,
    "٫": ".",
    "٬": ",",
    "﷽": "بسم الله الرحمن الرحيم",
}


def in_arabic_script(character: str) -> bool:
    return "\u0600" <= character <= "\u077f" or "\u0870" <= character <= "\u08ff"


@cache
def plain(character: str) -> str:
    """The ordinary characters that this one stands for: none if it is invisible or ornament."""
    if character in _EQUIVALENTS:
        return _EQUIVALENTS[character]
    if character in MARK_SIGNS + DAGGER + COMBINERS:
        return character
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if category in ("Mn", "Lm") and in_arabic_script(character):  # pause signs, tatweel
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if "\ufb50" <= character <= "\ufeff":  # presentation forms
        expanded = unicodedata.normalize("NFKC", character).lstrip()
        if expanded != character:
            return "".join(map(plain, expanded))
    return character
