"""Sentences as arrays of token ids."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numba import njit, types
from numba.typed import Dict

from nutq.lm.model import BOS, EOS, SPECIAL_WORDS, UNK
from nutq.lm.prepare.parallel import chunks
from nutq.text import LETTERS, normalize, strip_daggers, strip_marks

Tokenizer = Callable[[str], Sequence[str]]  # what stands between spaces -> the model's tokens

_ONLY_LETTERS = re.compile(f"[{LETTERS}]+")
_NEWLINE, _SPACE = b"\n "
_LINE_END = -1
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def classes(word: str) -> list[str]:
    bare = strip_marks(word)
    return [bare] if _ONLY_LETTERS.fullmatch(bare) else strip_marks(normalize(word)).split()


def forms(word: str) -> list[str]:
    return strip_daggers(normalize(word)).split()


def verbatim(word: str) -> list[str]:
    """For text that is tokenized already, whose sentences may be written `<s> ... </s>`."""
    return [] if word in (SPECIAL_WORDS[BOS], SPECIAL_WORDS[EOS]) else [word]


class Encoder:
    """Tokenizes each distinct word once. Like KenLM, it knows a word again by a 64-bit hash."""

    def __init__(self, tokenizer: Tokenizer, words: Sequence[str] | None = None) -> None:
        """Tokens outside `words` are `<unk>`; without `words`, each gets a new id."""
        self.tokenizer = tokenizer
        self.is_open = words is None
        distinct = dict.fromkeys([*SPECIAL_WORDS, *(words or ())])
        self.ids = {word: index for index, word in enumerate(distinct)}
        # The word numbered n has the tokens from _offsets[n] to _offsets[n + 1].
        self._numbers = _no_numbers()
        self._tokens, self._offsets = array("i"), array("q", [0])

    @property
    def words(self) -> list[str]:
        return list(self.ids)

    def encode(self, lines: Iterable[str]) -> np.ndarray:
        """`<s> ... </s>` for each line that has a token, all in one array."""
        encoded = [np.empty(0, np.int32)]
        for chunk in chunks(lines):
            text = "\n".join([*chunk, ""]).encode()
            numbers, new_words = _number_words(np.frombuffer(text, np.uint8), self._numbers)
            for start, end in new_words.tolist():
                self._tokens.extend(map(self._id, self.tokenizer(text[start:end].decode())))
                self._offsets.append(len(self._tokens))
            encoded.append(_expand(numbers, np.asarray(self._tokens), np.asarray(self._offsets)))
        return np.concatenate(encoded)

    def _id(self, token: str) -> int:
        return (
            self.ids.setdefault(token, len(self.ids)) if self.is_open else self.ids.get(token, UNK)
        )


@njit(cache=True)
def _no_numbers() -> Dict:
    return Dict.empty(types.uint64, types.int32)  # made in Python, it would compile on every run


@njit(cache=True, nogil=True)
def _number_words(text: np.ndarray, known: Dict) -> tuple[np.ndarray, np.ndarray]:
    """The number of each word, with line ends among them; and where each new word stands."""
    numbers = np.empty(len(text), np.int32)
    new_words = np.empty((len(text) // 2, 2), np.int64)
    count = new = start = 0
    size, key = len(known), np.uint64(0)
    for at, byte in enumerate(text):
        if byte > _SPACE:
            key = (key ^ key >> np.uint64(32) ^ np.uint64(byte)) * _HASH_FACTOR
            continue
        if at > start:
            numbers[count] = known.get(key, np.int32(size + new))
            if numbers[count] == size + new:
                known[key] = numbers[count]
                new_words[new] = start, at
                new += 1
            count += 1
        if byte == _NEWLINE:
            numbers[count] = _LINE_END
            count += 1
        start, key = at + 1, np.uint64(0)
    return numbers[:count], new_words[:new]


@njit(cache=True, nogil=True)
def _expand(numbers: np.ndarray, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    expanded = [np.int32(BOS)]
    for number in numbers:
        if number != _LINE_END:
            for index in range(offsets[number], offsets[number + 1]):
                expanded.append(tokens[index])
        elif expanded[-1] != BOS:
            expanded.append(np.int32(EOS))
            expanded.append(np.int32(BOS))
    return np.array(expanded[:-1])
