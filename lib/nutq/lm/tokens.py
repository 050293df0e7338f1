"""Sentences as arrays of token ids."""

from array import array
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from nutq.lm.model import BOS, EOS, SPECIAL_WORDS, UNK
from nutq.text import normalize, strip_daggers, strip_marks

Tokenizer = Callable[[str], Sequence[str]]  # what stands between spaces -> the model's tokens

_START, _END = array("i", [BOS]).tobytes(), array("i", [EOS]).tobytes()


def classes(word: str) -> list[str]:
    return strip_marks(normalize(word)).split()


def forms(word: str) -> list[str]:
    return strip_daggers(normalize(word)).split()


def verbatim(word: str) -> list[str]:
    """For text that is tokenized already, whose sentences may be written `<s> ... </s>`."""
    return [] if word in (SPECIAL_WORDS[BOS], SPECIAL_WORDS[EOS]) else [word]


class Encoder(dict[str, bytes]):
    """Each distinct word is tokenized once, and kept here as its packed ids."""

    def __init__(self, tokenizer: Tokenizer, words: Sequence[str] | None = None) -> None:
        """Tokens outside `words` are `<unk>`; without `words`, each gets a new id."""
        self.tokenizer = tokenizer
        self.is_open = words is None
        distinct = dict.fromkeys([*SPECIAL_WORDS, *(words or ())])
        self.ids = {word: index for index, word in enumerate(distinct)}

    @property
    def words(self) -> list[str]:
        return list(self.ids)

    def __missing__(self, word: str) -> bytes:
        tokens = self.tokenizer(word)
        if self.is_open:
            for token in tokens:
                self.ids.setdefault(token, len(self.ids))
        self[word] = array("i", [self.ids.get(token, UNK) for token in tokens]).tobytes()
        return self[word]

    def encode(self, lines: Iterable[str]) -> np.ndarray:
        """`<s> ... </s>` for each line that has a token, all in one array."""
        packed = bytearray()
        for line in lines:
            if sentence := b"".join(map(self.__getitem__, line.split())):
                packed += _START + sentence + _END
        return np.frombuffer(packed, np.int32)
