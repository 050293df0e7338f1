"""What one kind of model brings to the training loop."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
import torch

from nutq.training.weights import StoredModel

Example = TypeVar("Example")
Batch = dict[str, Any]  # the loop moves its tensors to the model's device


class Task(ABC, Generic[Example]):
    model: StoredModel

    @abstractmethod
    def train_batches(self, seed: int) -> Sequence[Sequence[Example]]:
        """One epoch. It should be cheap: the costly work belongs in `collate`."""

    @abstractmethod
    def dev_batches(self) -> Sequence[Sequence[Example]]: ...

    @abstractmethod
    def collate(self, examples: Sequence[Example], augment: bool) -> Batch:
        """Load examples on the CPU, taking any randomness from `random`, numpy or torch."""

    @abstractmethod
    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """The summed loss, and the number of labels that it covers."""

    def parameter_groups(self, rate: float) -> list[tuple[Iterator[torch.nn.Parameter], float]]:
        """Parameters with their peak learning rates."""
        return [(self.model.parameters(), rate)]


def seed_everything(*key: object) -> None:
    random.seed(repr(key))
    torch.manual_seed(random.getrandbits(63))
    np.random.seed(random.getrandbits(32))
