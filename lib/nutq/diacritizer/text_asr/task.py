"""What the text+ASR network brings to the training loop."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from nutq.diacritizer.text_asr.model import TextAsrModel, encode_heard, encode_prior
from nutq.diacritizer.text_asr.simulation import ErrorModel
from nutq.text import ANY_MARK
from nutq.text_model.encoding import ALLOWED, FIRST_LETTER, SYMBOL, encode, mark_loss, padded
from nutq.text_model.sentences import Sentence, SentencePool, shuffled_batches
from nutq.training.task import Batch, Task

_USELESS_SHARE = 0.1  # of simulated ASR texts, where there is a text model to fall back on


@dataclass
class TextAsrTask(Task[Sentence]):
    """A sentence that no recognizer heard gets new simulated errors each time."""

    model: TextAsrModel
    pool: SentencePool
    errors: ErrorModel
    batch_letters: int
    batch_sentences: int = 0  # above 0, it takes the place of batch_letters in training
    label_smoothing: float = 0.0
    text_scores: Mapping[str, np.ndarray] = field(default_factory=dict)  # by the sentence's text

    def train_batches(self, seed: int) -> list[list[Sentence]]:
        epoch = self.pool.epoch(seed)
        if not (size := self.batch_sentences):
            return shuffled_batches(epoch, self.batch_letters, seed)
        random.Random(seed).shuffle(epoch)
        return [epoch[start : start + size] for start in range(0, len(epoch), size)]

    def dev_batches(self) -> list[list[Sentence]]:
        return shuffled_batches(self.pool.dev, self.batch_letters, seed=0)

    def collate(self, examples: Sequence[Sentence], augment: bool) -> Batch:
        texts = [s.text for s in examples]
        heard = [self._simulated(s.text, texts) if s.heard is None else s.heard for s in examples]
        batch = {
            "text": padded([encode(s.text, s.vowelling) for s in examples]),
            "heard": padded(list(map(encode_heard, texts, heard))),
        }
        if self.text_scores:
            batch["prior"] = padded([encode_prior(text, self.text_scores[text]) for text in texts])
        return batch

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        text = batch["text"]
        with sdpa_kernel(SDPBackend.MATH):  # the CPU's fused kernel has a slow gradient in bfloat16
            log_probs = self.model(text[..., SYMBOL], batch["heard"], batch.get("prior"))
        loss, labels = mark_loss(log_probs, text)
        known = (text[..., SYMBOL] >= FIRST_LETTER) & (text[..., ALLOWED] != ANY_MARK)
        return loss.lerp(-log_probs[known].mean(1).sum(), self.label_smoothing), labels

    def _simulated(self, text: str, others: Sequence[str]) -> str:
        if self.text_scores and random.random() < _USELESS_SHARE:
            text = random.choice(["", random.choice(others)])
        return self.errors.garbled(text)
