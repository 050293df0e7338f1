"""Training the text model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from nutq.text_model.encoding import SYMBOL, encode, mark_loss, padded
from nutq.text_model.sentences import Sentence, SentencePool, shuffled_batches
from nutq.training.task import Batch, Task
from nutq.training.weights import StoredModel


@dataclass
class MarkTask(Task[Sentence]):
    model: StoredModel
    pool: SentencePool
    batch_letters: int

    def train_batches(self, seed: int) -> list[list[Sentence]]:
        return shuffled_batches(self.pool.epoch(seed), self.batch_letters, seed)

    def dev_batches(self) -> list[list[Sentence]]:
        return shuffled_batches(self.pool.dev, self.batch_letters, seed=0)

    def collate(self, examples: Sequence[Sentence], augment: bool) -> Batch:
        return {"text": padded([encode(example.text, example.vowelling) for example in examples])}

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        return mark_loss(self.model(batch["text"][..., SYMBOL]), batch["text"])
