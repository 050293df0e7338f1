"""The contextual character model. It reads the letters and what the n-grams make of them."""

from __future__ import annotations

import math

import torch
from torch import nn
from torch.nn import functional

from nutq.text import MARKS
from nutq.text_model.encoding import PADDING, SPACE, SYMBOLS
from nutq.text_model.ngram_search import CLASSES, COUNT, EVIDENCE, IN_CONTEXT
from nutq.training.weights import StoredModel

_RANKED_WORDS, _WORD_EMBEDDING = 16_000, 64
_KERNEL, _BLOCKS = 5, 2
_LEAST_PROBABILITY = 1e-3
_LARGEST_LOG_COUNT = 10


class MarkNetwork(StoredModel):
    """Convolutions over letters, an LSTM over words, and convolutions again. Syntax is learnt at
    a fifth of the positions, and the n-grams spare it the learning of words by heart."""

    def __init__(self, letter_width: int, word_width: int, layers: int, dropout: float) -> None:
        shape = {"letter_width": letter_width, "word_width": word_width, "layers": layers}
        super().__init__({**shape, "dropout": dropout})
        self.letters = nn.Embedding(SYMBOLS, letter_width)
        self.evidence = nn.Linear(EVIDENCE + CLASSES, letter_width)
        self.below = nn.ModuleList(_Convolution(letter_width) for _ in range(_BLOCKS))
        self.above = nn.ModuleList(_Convolution(letter_width) for _ in range(_BLOCKS))
        self.common_words = nn.Embedding(_RANKED_WORDS, _WORD_EMBEDDING)
        self.to_word = nn.Linear(3 * letter_width + _WORD_EMBEDDING, 2 * word_width)
        self.context = nn.ModuleList(_BothWays(word_width, dropout) for _ in range(layers))
        self.to_letters = nn.Sequential(
            nn.LayerNorm(2 * word_width), nn.Linear(2 * word_width, 2 * letter_width)
        )
        self.other_style = nn.Parameter(torch.randn(letter_width))
        self.head = nn.Sequential(
            nn.LayerNorm(letter_width),
            nn.Linear(letter_width, 2 * letter_width),
            nn.ReLU(),
            nn.Linear(2 * letter_width, len(MARKS)),
        )
        nn.init.normal_(self.common_words.weight, std=0.1)
        nn.init.normal_(self.evidence.weight, std=0.4)

    def forward(
        self,
        symbols: torch.Tensor,
        evidence: torch.Tensor,
        ranks: torch.Tensor,
        other_style: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """(batch, positions), (batch, positions, columns), (batch, positions) and (batch)
        -> log probabilities (batch, positions, 15)"""
        # The sentences go end to end, with just enough padding between them to keep them apart.
        margin, in_word = (0, _KERNEL // 2), symbols > SPACE
        lengths = (in_word & ~in_word.roll(1, 1)).sum(1)
        real = symbols != PADDING
        kept = functional.pad(real, margin[::-1], value=True)
        present = functional.pad(real, margin)[kept][:, None]
        letters = self.evidence(_scaled(evidence[real]).to(self.evidence.weight.dtype))
        letters = letters + self.letters(symbols[real]).to(letters.dtype)
        places = present[:, 0].nonzero()[:, 0]
        letters = letters.new_zeros(len(present), letters.shape[1]).index_copy(0, places, letters)
        for block in self.below:
            letters = block(letters, present)

        in_word = functional.pad(in_word, margin)[kept]
        opens, closes = in_word & ~in_word.roll(1), in_word & ~in_word.roll(-1)
        first, last = opens.nonzero()[:, 0], closes.nonzero()[:, 0]
        spelt = letters.index_select(
            0, torch.stack([first, (first + last) // 2, last], 1).flatten()
        )
        spelt = functional.layer_norm(spelt, spelt.shape[1:]).view(len(first), -1)
        rank = functional.pad(ranks, margin)[kept][first]
        common = self.common_words(rank * (rank < _RANKED_WORDS)).to(spelt.dtype)
        words = self._in_context(self.to_word(torch.cat([spelt, common], 1)), lengths)

        # The last letter gets a vector of its own, since it carries most of the syntax.
        own = self.to_letters(words).view(2 * len(first), -1)
        own = own.index_select(0, 2 * (opens.cumsum(0) - 1).clamp(min=0) + closes)
        letters = letters + own * in_word[:, None]
        if other_style is not None:  # told late, so that all sources teach the same syntax
            other = other_style[:, None].expand_as(kept)[kept]
            letters = letters + (other[:, None] * self.other_style).to(letters.dtype)
        for block in self.above:
            letters = block(letters, present)
        log_probs = self.head(letters.index_select(0, places)).float().log_softmax(1)
        return log_probs.new_zeros(*symbols.shape, len(MARKS)).index_put((real,), log_probs)

    def _in_context(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(words, width), sentence after sentence. Reversing each sentence by itself keeps its
        padding last without packing, which is slow."""
        steps = torch.arange(int(lengths.max()), device=words.device)[:, None]
        starts, real = lengths.cumsum(0) - lengths, steps < lengths
        onward, backward = (starts + steps) * real, (starts + lengths - 1 - steps) * real
        cells = torch.arange(real.numel(), device=words.device).view_as(real).T[real.T]
        returns = [cells[order.T[real.T]] for order in (onward, backward)]
        for layer in self.context:
            words = layer(words, (onward, backward), returns)
        return words


class _Convolution(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.window = nn.Conv2d(width, width, (1, _KERNEL), padding=(0, _KERNEL // 2))
        self.mix = nn.Linear(width, width)

    def forward(self, letters: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        # As an image with its channels last, the sequence needs no copying.
        image = (self.norm(letters) * present)[None, None].permute(0, 3, 1, 2)
        change: torch.Tensor = self.mix(self.window(image).permute(0, 2, 3, 1).flatten(0, 2).relu())
        return letters + change


class _BothWays(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.Sequential(nn.LayerNorm(2 * width), nn.Dropout(dropout))
        self.directions = nn.ModuleList(nn.LSTM(2 * width, width) for _ in range(2))

    def forward(
        self, words: torch.Tensor, orders: tuple[torch.Tensor, ...], returns: list[torch.Tensor]
    ) -> torch.Tensor:
        normal, halves = self.norm(words), []
        for lstm, order, back in zip(self.directions, orders, returns, strict=True):
            states = lstm(normal.index_select(0, order.flatten()).view(*order.shape, -1))[0]
            halves.append(states.flatten(0, 1).index_select(0, back))
        return words + torch.cat(halves, 1)


def _scaled(evidence: torch.Tensor) -> torch.Tensor:
    """All between 0 and 1, with the probabilities also as logarithms."""
    logs = (evidence[..., :COUNT] / _LEAST_PROBABILITY).log1p() / -math.log(_LEAST_PROBABILITY)
    count = evidence[..., COUNT, None] / _LARGEST_LOG_COUNT
    return torch.cat([evidence[..., IN_CONTEXT], logs, count, evidence[..., COUNT + 1 :]], -1)
