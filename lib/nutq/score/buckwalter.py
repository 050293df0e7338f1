"""Buckwalter as transcripts write it, with tags and Latin words among the Arabic ones."""

from __future__ import annotations

import re

from nutq.text import from_buckwalter, to_buckwalter

_LATIN_PREFIX = "@@LAT"  # how the MGB corpora set a Latin word apart
_NOT_BUCKWALTER = {"<unk>", "<UNK>", "<s>", "</s>", "{", "}"}  # tags, and an alternation's braces


def in_arabic(text: str) -> str:
    return re.sub(r"\S+", lambda word: _word(word[0]), text)


def _word(word: str) -> str:
    if word.startswith(_LATIN_PREFIX):  # one word, whatever brackets or Arabic letters it holds
        return "".join(filter(str.isalnum, to_buckwalter(word.removeprefix(_LATIN_PREFIX))))
    if word in _NOT_BUCKWALTER:
        return word
    return from_buckwalter(word.replace("^", "v"))  # the Arabic Speech Corpus's ث
