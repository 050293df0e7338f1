"""Google's units: bare letters, with two shared by the letters that writers confuse."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from nutq.lexicon.phones import SUN_LETTERS
from nutq.lexicon.units.base import Spellings, Units
from nutq.text import LETTERS, from_buckwalter, is_arabic, strip_marks

# The two special units go by their first letters.
_FINAL = {"ه": "ة", "ي": "ى"}
_COMMONER_LETTER = str.maketrans("ى", "ي")

_BEFORE_LAM, _SUN = "^([وف]?(?:[بك]?ا|ل))", f"([{from_buckwalter(SUN_LETTERS)}])"
_ARTICLE = re.compile(f"{_BEFORE_LAM}ل{_SUN}(?=.)")
_ASSIMILATED_ARTICLE = re.compile(rf"{_BEFORE_LAM}{_SUN}\2(?=.)")


class GraphemeUnits(Units):
    """Ta marbuta and final ha are one unit, as are alif maqsura and final ya, and the article's
    lam becomes the sun letter after it. `read` takes the special units for ta marbuta and ya,
    except in the words of `exceptions`."""

    kind = "graphemes"
    name = "bare graphemes"
    writes_marks = False

    def __init__(self, exceptions: Sequence[str] = (), english: bool = False) -> None:
        super().__init__(LETTERS, english)
        self._exceptions = {_graphemes(word): word for word in exceptions}

    @classmethod
    def train(cls, words: Iterable[str], english: bool = False) -> GraphemeUnits:
        """Units that read a sequence as the commonest of the words that it spells."""
        commonest: dict[str, str] = {}
        for word, _ in Counter(map(strip_marks, filter(is_arabic, words))).most_common():
            commonest.setdefault(_graphemes(word), word)
        misread = [word for graphemes, word in commonest.items() if _letters(graphemes) != word]
        return cls(sorted(misread), english)

    def _arguments(self) -> dict[str, object]:
        return {**super()._arguments(), "exceptions": list(self._exceptions.values())}

    def _spell_arabic(self, form: str) -> Spellings:
        return [(tuple(map(self._ids.__getitem__, _graphemes(strip_marks(form)))), 1.0)]

    def _read_word(self, ids: list[int]) -> str:
        graphemes = "".join(self.symbols[unit] for unit in ids)
        return self._exceptions.get(graphemes) or _letters(graphemes)


def _graphemes(word: str) -> str:
    return _ARTICLE.sub(r"\1\2\2", word[:-1] + _FINAL.get(word[-1], word[-1]))


def _letters(graphemes: str) -> str:
    return _ASSIMILATED_ARTICLE.sub(r"\1ل\2", graphemes).translate(_COMMONER_LETTER)
