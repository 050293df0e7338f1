"""Sentences as tensors with a position per letter, and the loss over their mark classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from nutq.text import ANY_MARK, LETTERS, MARKS, Vowelling, allowed_marks, is_arabic, split_marks

PADDING, SPACE, FOREIGN_WORD, FIRST_LETTER = range(4)
SYMBOLS = FIRST_LETTER + len(LETTERS)
SYMBOL, MARK, ALLOWED = range(3)  # the columns of an encoded sentence

_LETTER_IDS = {letter: index for index, letter in enumerate(LETTERS, FIRST_LETTER)}
_GAP = np.array([[SPACE, 0, ANY_MARK]])

Item = TypeVar("Item")


def encode(sentence: str, vowelling: Vowelling = "partial") -> torch.Tensor:
    """A normalized sentence as (positions, 3), with a space before and after each word."""
    words = (_encode_word(word, vowelling) for word in sentence.split())
    return torch.from_numpy(np.concatenate([_GAP, *words]))


def letter_symbols(letters: str) -> list[int]:
    return [_LETTER_IDS[letter] for letter in letters]


def padded(sentences: Sequence[torch.Tensor]) -> torch.Tensor:
    return pad_sequence(list(sentences), batch_first=True, padding_value=PADDING)


def allows(allowed: torch.Tensor) -> torch.Tensor:
    """Bit sets (...) as truth values (..., 15)."""
    return (allowed[..., None] >> torch.arange(len(MARKS), device=allowed.device) & 1).bool()


def mark_loss(log_probs: torch.Tensor, text: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Cross entropy against each letter's set of classes; an unknown letter teaches nothing."""
    known = (text[..., SYMBOL] >= FIRST_LETTER) & (text[..., ALLOWED] != ANY_MARK)
    right = log_probs[known].masked_fill(~allows(text[..., ALLOWED][known]), -torch.inf)
    return -right.logsumexp(1).sum(), known.sum()


def batches_by_length(
    items: Sequence[Item], length: Callable[[Item], int], budget: int
) -> Iterator[list[Item]]:
    """Items of like length, as many as fit the budget when padded to the longest."""
    batch: list[Item] = []
    for item in sorted(items, key=length):
        if batch and (len(batch) + 1) * length(item) > budget:
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


@lru_cache(maxsize=1 << 17)
def _encode_word(word: str, vowelling: Vowelling) -> np.ndarray:
    if not is_arabic(word):
        return np.concatenate([[[FOREIGN_WORD, 0, ANY_MARK]], _GAP])
    letters, classes = split_marks(word)
    columns = letter_symbols(letters), classes, allowed_marks(letters, classes, vowelling)
    return np.concatenate([np.array(columns).T, _GAP])
