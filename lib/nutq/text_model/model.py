"""The text model: a bidirectional LSTM over letters, which takes lines of any length."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from nutq.text import MARKS, is_arabic, join_marks, split_marks
from nutq.text_model.encoding import (
    ALLOWED,
    FIRST_LETTER,
    PADDING,
    SYMBOL,
    SYMBOLS,
    allows,
    batches_by_length,
    encode,
    padded,
)
from nutq.training.weights import StoredModel

_EMBEDDING = 64
_INFERENCE_LETTERS = 8000


class TextModel(StoredModel):
    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__({"width": width, "layers": layers, "dropout": dropout})
        self.embedding = nn.Embedding(SYMBOLS, _EMBEDDING)
        inputs = [_EMBEDDING] + [2 * width] * (layers - 1)
        self.onward = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in inputs)
        self.backward = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in inputs)
        self.norms = nn.ModuleList(nn.LayerNorm(2 * width) for _ in inputs)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(2 * width, len(MARKS))

    def forward(self, symbols: torch.Tensor) -> torch.Tensor:
        """(batch, positions) -> log probabilities (batch, positions, 15)"""
        # Reversing each row by itself keeps the padding last without packing, which is slow.
        lengths = (symbols != PADDING).sum(1, keepdim=True)
        rows = torch.arange(len(symbols), device=symbols.device)[:, None]
        mirror = (
            lengths - 1 - torch.arange(symbols.shape[1], device=symbols.device)
        ) % symbols.shape[1]
        states = self.embedding(symbols)
        for onward, backward, norm in zip(self.onward, self.backward, self.norms, strict=True):
            both = torch.cat(
                [onward(states)[0], backward(states[rows, mirror])[0][rows, mirror]], 2
            )
            both = self.dropout(norm(both))
            states = both + states if both.shape == states.shape else both
        logits: torch.Tensor = self.head(states)
        return logits.float().log_softmax(2)

    @torch.inference_mode()
    def mark_log_probs(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """(Arabic letters, 15) for each normalized sentence. Its own marks play no part."""
        symbols = [encode(sentence)[:, SYMBOL] for sentence in sentences]
        results = {}
        for batch in batches_by_length(
            range(len(symbols)), lambda i: len(symbols[i]), _INFERENCE_LETTERS
        ):
            rows = padded([symbols[index] for index in batch])
            log_probs = self(rows.to(self.device)).cpu().numpy()
            for index, row, scores in zip(batch, rows.numpy(), log_probs, strict=True):
                results[index] = scores[row >= FIRST_LETTER]
        return [results[index] for index in range(len(symbols))]

    def vowel(self, sentences: Sequence[str]) -> list[str]:
        """Normalized sentences with the likeliest marks that agree with those they have."""
        return list(map(likeliest_marks, sentences, self.mark_log_probs(sentences)))


def constrained_by_word(sentence: str, log_probs: np.ndarray) -> list[np.ndarray]:
    """A sentence's (Arabic letters, 15) scores, cut into words, with -inf for each class that
    its marks rule out. A word that is not Arabic has no rows."""
    text = encode(sentence)
    allowed = allows(text[text[:, SYMBOL] >= FIRST_LETTER, ALLOWED]).numpy()
    sizes = [len(split_marks(word)[0]) * is_arabic(word) for word in sentence.split()]
    return np.split(np.where(allowed, log_probs, -np.inf), np.cumsum(sizes, dtype=int))[:-1]


def likeliest_marks(sentence: str, log_probs: np.ndarray) -> str:
    words = zip(sentence.split(), constrained_by_word(sentence, log_probs), strict=True)
    return " ".join(
        join_marks(split_marks(word)[0], scores.argmax(1).tolist()) if len(scores) else word
        for word, scores in words
    )
