"""The text+ASR diacritizer: the bare letters attend to a recognizer's vowelled guess at them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import nn

from nutq.text import MARKS, strip_marks
from nutq.text_model.encoding import FIRST_LETTER, MARK, PADDING, SYMBOL, SYMBOLS, encode
from nutq.training.weights import StoredModel

PLACE = 2  # in the ASR branch's input, this column is the aligned position in the text
_HEADS = 4
_NEIGHBOURS = 2
_WINDOW = 512  # positions at a time, since attention's memory grows with the square


class TextAsrModel(StoredModel):
    """Two Transformer branches joined by cross-attention. Positions enter as a penalty on distance
    along the edit alignment, which little data is enough to learn with."""

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__({"width": width, "layers": layers, "dropout": dropout})
        self.letters = nn.Embedding(SYMBOLS, width, PADDING)
        self.marks = nn.Embedding(len(MARKS), width, 0)
        self.context = nn.Conv1d(width, width, 2 * _NEIGHBOURS + 1, padding=_NEIGHBOURS)
        # SiLU also keeps torch off its fast path, which reads the penalties as a yes-or-no mask.
        shape = (width, _HEADS, 2 * width, dropout, nn.functional.silu)
        self.asr_branch = nn.ModuleList(
            nn.TransformerEncoderLayer(*shape, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.text_branch = nn.ModuleList(
            nn.TransformerDecoderLayer(*shape, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.asr_norm = nn.LayerNorm(width)
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, len(MARKS)))

    def forward(self, symbols: torch.Tensor, heard: torch.Tensor) -> torch.Tensor:
        """(batch, positions) and (batch, ASR positions, 3) -> log probabilities of the classes"""
        asr = self._in_context(self.letters(heard[..., SYMBOL]) + self.marks(heard[..., MARK]))
        within_asr = _penalties(heard[..., PLACE], heard[..., PLACE], heard[..., SYMBOL])
        for layer in self.asr_branch:
            asr = layer(asr, within_asr)
        asr = self.asr_norm(asr)

        places = torch.arange(symbols.shape[1], device=symbols.device).expand_as(symbols)
        within_text = _penalties(places, places, symbols)
        across = _penalties(places, heard[..., PLACE], heard[..., SYMBOL])
        text = self._in_context(self.letters(symbols))
        for layer in self.text_branch:
            text = layer(text, asr, within_text, across)
        logits: torch.Tensor = self.head(text)
        return logits.float().log_softmax(2)

    @torch.inference_mode()
    def mark_log_probs(self, sentence: str, heard: str) -> np.ndarray:
        """(Arabic letters, 15) for a normalized sentence and the recognizer's text."""
        symbols = encode(sentence)[:, SYMBOL].to(self.device)
        asr = encode_heard(sentence, heard).to(self.device)
        windows = []
        for start in range(0, len(symbols), _WINDOW):
            near = asr[
                (asr[:, PLACE] - start - _WINDOW // 2).abs().argsort()[: 2 * _WINDOW].sort()[0]
            ]
            near[:, PLACE] -= start
            windows.append(self(symbols[None, start : start + _WINDOW], near[None])[0])
        return torch.cat(windows)[symbols >= FIRST_LETTER].cpu().numpy()

    def _in_context(self, embedded: torch.Tensor) -> torch.Tensor:
        neighbours: torch.Tensor = self.context(embedded.transpose(1, 2)).transpose(1, 2)
        return embedded + neighbours


def encode_heard(sentence: str, heard: str) -> torch.Tensor:
    """The ASR branch's input: (positions, 3) of symbol, mark and place. Where the recognizer heard
    nothing, the bare sentence stands in."""
    asr = encode(heard or strip_marks(sentence))
    asr[:, PLACE] = _places(asr[:, SYMBOL].tolist(), encode(sentence)[:, SYMBOL].tolist())
    return asr


def _places(heard: Sequence[int], text: Sequence[int]) -> torch.Tensor:
    places: list[int] = []
    for tag, first, last, start, end in Levenshtein.opcodes(heard, text).as_list():
        places += [start] * (last - first) if tag == "delete" else range(start, end)[: last - first]
    return torch.tensor(places)


def _penalties(queries: torch.Tensor, keys: torch.Tensor, symbols: torch.Tensor) -> torch.Tensor:
    """An additive attention mask (batch * heads, queries, keys); each head looks further."""
    slopes = 2 / 4 ** torch.arange(_HEADS, device=keys.device)
    distances = (queries[:, :, None] - keys[:, None, :]).abs().float()
    distances = distances.masked_fill(symbols[:, None, :] == PADDING, torch.inf)
    penalties: torch.Tensor = -slopes[:, None, None] * distances[:, None]
    return penalties.flatten(0, 1)
