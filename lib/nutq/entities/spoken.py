"""Tagged text as it is read aloud."""

from __future__ import annotations

import re

from nutq.lm.prepare.sentences import plain_characters
from nutq.lm.prepare.spoken import speak
from nutq.text.tags import Tagged

_SPLIT_NUMBER = re.compile(r"(?<=\d) ([/.,:]) (?=\d)")  # CoNLL makes five tokens of 7/5/1946


def as_spoken(sentence: Tagged) -> Tagged:
    """Numbers, dates and abbreviations become words, which take the tags of what they spell."""
    return sentence.rewritten(lambda text: speak(_SPLIT_NUMBER.sub(r"\1", plain_characters(text))))
