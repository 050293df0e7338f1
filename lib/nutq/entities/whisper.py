"""Whisper with tags as added tokens. It writes bare words, and each one's tag after it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer

from nutq.acoustic.seq2seq.model import Seq2SeqModel
from nutq.acoustic.seq2seq.transcriber import Piece, WhisperTranscriber
from nutq.entities.data import bare
from nutq.entities.decoding import TagScores, outside
from nutq.settings.acoustic import Precision
from nutq.text.tags import OUTSIDE

_TOKENS_A_LETTER = 0.8  # of bare text in which every word is tagged


def with_tags(plain: Seq2SeqModel, tags: Sequence[str]) -> Seq2SeqModel:
    """A copy that has a token for each tag but O. Their embeddings are drawn like the others."""
    tokenizer = Tokenizer.from_str(plain.tokenizer.to_str())
    added = tokenizer.add_special_tokens([f"<{tag}>" for tag in tags if tag != OUTSIDE])
    model, weights = Seq2SeqModel(tokenizer, **plain.config), plain.state_dict()
    [name] = (name for name in weights if name.endswith("embed_tokens.weight"))
    text, control = weights[name][: plain.end], weights[name][plain.end :]
    new = text.mean(0) + text.std(0) * torch.randn(added, text.shape[1])
    model.load_state_dict(weights | {name: torch.cat([text, new, control])})
    return model


def target_text(words: Sequence[str], tags: Sequence[str]) -> str:
    pairs = zip(words, tags, strict=True)
    return " ".join(word if tag == OUTSIDE else f"{word}<{tag}>" for word, tag in pairs)


class _ScoredText(str):
    rows: list[np.ndarray]  # for each word, the probabilities of its tags


class EntityTranscriber(WhisperTranscriber):
    def __init__(self, model: Seq2SeqModel, precision: Precision = "auto") -> None:
        super().__init__(model, precision)
        added = sorted(model.tokenizer.get_added_tokens_decoder().items())
        self.tags = (OUTSIDE, *(token.content[1:-1] for _, token in added))
        self._first_tag = model.end - len(added)
        self._tokens_a_letter = _TOKENS_A_LETTER

    def read(
        self, tokens: Sequence[int], probabilities: np.ndarray
    ) -> list[tuple[str, np.ndarray]]:
        """Each word with the probabilities of its tags, from those of the vocabulary at each
        token's place. The place after a word decides: all there that is no tag counts as O."""
        words, own, decode = [], list[int](), self.model.tokenizer.decode
        for token, row in zip(tokens, probabilities, strict=True):
            is_text = token < self._first_tag
            if not is_text or decode([token]).startswith(" "):
                tags = row[self._first_tag : self.model.end]
                shares = np.append(max(0, 1 - tags.sum()), tags)
                words += [(word, shares) for word in bare(decode(own)).split()]
                own = []
            own += [token] * is_text
        return words

    def scores(self, pieces: Sequence[Piece]) -> TagScores:
        """For their words. One that was cut from a loop is no entity."""
        rows = [outside(0, self.tags)]
        for text in (piece.text for piece in pieces):
            untagged = [outside(len(text.split()), self.tags)]
            rows += text.rows if isinstance(text, _ScoredText) else untagged
        return TagScores(self.tags, np.vstack(rows))

    def _text(self, tokens: list[int], probabilities: torch.Tensor) -> str:
        words = self.read(tokens, probabilities.cpu().numpy())
        text = _ScoredText(" ".join(word for word, _ in words))
        text.rows = [row for _, row in words]
        return text
