"""The loop. Every random choice is seeded by its step, so a resumed run equals an unbroken one."""

from __future__ import annotations

import json
import math
import os
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch.utils.data import DataLoader, Dataset

from nutq.errors import UserError
from nutq.progress import notify, progress
from nutq.settings.models import TrainingSettings
from nutq.training.checkpoint import TrainingState
from nutq.training.weights import StoredModel, best_device

Example = TypeVar("Example")
Batch = dict[str, torch.Tensor]
_MOST_LOADERS = 8


class Task(ABC, Generic[Example]):
    """What one kind of model brings to the loop."""

    model: StoredModel

    @abstractmethod
    def train_batches(self, seed: int) -> Sequence[Sequence[Example]]:
        """One epoch. It should be cheap: the costly work belongs in `collate`."""

    @abstractmethod
    def dev_batches(self) -> Sequence[Sequence[Example]]: ...

    @abstractmethod
    def collate(self, examples: Sequence[Example], augment: bool) -> Batch:
        """Load examples as tensors, taking any randomness from `random` or torch."""

    @abstractmethod
    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """The summed loss, and the number of labels that it covers."""

    def parameter_groups(self, rate: float) -> list[tuple[Iterator[torch.nn.Parameter], float]]:
        """Parameters with their peak learning rates."""
        return [(self.model.parameters(), rate)]


def train(task: Task[Example], settings: TrainingSettings, folder: Path) -> None:
    """Leave the model with the weights that did best on dev, and save it and its curve."""
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.safetensors"
    task.model.to(best_device())
    groups = [
        {"params": [p for p in parameters if p.requires_grad], "peak": rate}
        for parameters, rate in task.parameter_groups(settings.learning_rate)
    ]
    optimizer = torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )
    state = TrainingState(task.model, optimizer)
    state.restore(checkpoint)

    epoch_steps = len(task.train_batches(settings.seed))
    if not epoch_steps:
        raise UserError("there is nothing to train on; is any transcript or text vowelled?")
    total = math.ceil(min(settings.max_steps, settings.epochs * epoch_steps))
    between_evaluations = math.ceil(total / settings.evaluations)
    saved_at = time.monotonic()
    for batch in progress(
        _batches(task, settings, state.step, total), "training", total, state.step
    ):
        seed_everything(settings.seed, state.step, "update")
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * rate_share(state.step, total, settings.warmup_share)
        state.losses.append(_update(task, batch, optimizer, settings))
        state.step += 1
        if state.step % between_evaluations == 0 or state.step == total:
            state.record(_dev_loss(task, settings))
            notify(
                "step {step}: train {train_loss:.4f}, dev {dev_loss:.4f}".format(**state.curve[-1])
            )
            if state.evaluations_since_best >= settings.patience:
                notify("dev has stopped improving")
                break
        if time.monotonic() - saved_at >= settings.checkpoint_seconds:
            state.save(checkpoint)
            saved_at = time.monotonic()

    task.model.load_state_dict(state.best_weights)
    task.model.eval()
    (folder / "curve.jsonl").write_text("".join(json.dumps(point) + "\n" for point in state.curve))
    task.model.save(folder)
    checkpoint.unlink(missing_ok=True)  # only now, or a full disk would cost the whole training


def rate_share(step: int, total: int, warmup_share: float) -> float:
    """The learning rate as a share of its peak: straight up, then straight down."""
    warmup = max(1.0, warmup_share * total)
    return min(1.0, (step + 1) / warmup, (total - step) / max(1.0, total - warmup))


def seed_everything(*key: object) -> None:
    random.seed(repr(key))
    torch.manual_seed(random.getrandbits(63))


class _Collator(Dataset[Batch], Generic[Example]):
    def __init__(self, task: Task[Example], seed: int) -> None:
        self.task, self.seed = task, seed

    def __getitem__(self, numbered: tuple[int, Sequence[Example]]) -> Batch:
        step, examples = numbered
        seed_everything(self.seed, step, "collate")
        return self.task.collate(examples, augment=True)


def _batches(
    task: Task[Example], settings: TrainingSettings, start: int, end: int
) -> Iterator[Batch]:
    epochs = (task.train_batches(settings.seed + 1000 * epoch) for epoch in count())
    steps = islice(enumerate(examples for epoch in epochs for examples in epoch), start, end)
    # On a CPU, loaders would only take cores from the model.
    loaders = min(_MOST_LOADERS, len(os.sched_getaffinity(0)) - 1) * torch.cuda.is_available()
    return iter(
        DataLoader(_Collator(task, settings.seed), None, sampler=steps, num_workers=loaders)
    )


def _update(
    task: Task[Example], batch: Batch, optimizer: torch.optim.Optimizer, settings: TrainingSettings
) -> float:
    task.model.train()
    summed, labels = _loss(task, batch, settings)
    loss = summed / labels.clamp(min=1)
    if not loss.isfinite():
        raise UserError("the loss is no longer a number; try a lower learning rate")
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    torch.nn.utils.clip_grad_norm_(
        task.model.parameters(), settings.max_gradient_norm, foreach=True
    )
    optimizer.step()
    return loss.item()


@torch.no_grad()
def _dev_loss(task: Task[Example], settings: TrainingSettings) -> float:
    task.model.eval()
    seed_everything(settings.seed, "dev")
    batches = (task.collate(examples, augment=False) for examples in task.dev_batches())
    losses = [_loss(task, batch, settings) for batch in batches]
    return sum(loss.item() for loss, _ in losses) / max(1, sum(n.item() for _, n in losses))


def _loss(
    task: Task[Example], batch: Batch, settings: TrainingSettings
) -> tuple[torch.Tensor, torch.Tensor]:
    device = best_device()
    mixed = _has_bfloat16() if settings.precision == "auto" else settings.precision == "bfloat16"
    with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
        return task.loss({name: value.to(device) for name, value in batch.items()})


def _has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())
