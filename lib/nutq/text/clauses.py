"""Text cut into stretches that a model can take by themselves."""

import re

_MOST_WORDS = 100
_STOPS = ".,:;!?،؛؟…\r\n"
_PART_OF_A_WORD = rf"(?:[^\s{_STOPS}]|(?<=\d)[.,:](?=\d))"
_CLAUSE = re.compile(
    rf"(?=.)[^\S\r\n]*+(?:{_PART_OF_A_WORD}++[^\S\r\n]*+){{0,{_MOST_WORDS}}}+[\s{_STOPS}]*+",
    re.DOTALL,
)


def split_clauses(text: str) -> list[str]:
    """Cut after punctuation and line ends, and between words if there are none for too long.
    Joined again, the clauses are the text."""
    return _CLAUSE.findall(text)
