"""A step of the optimizer from several batches, and the loss on dev."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Generic, NamedTuple

import torch

from nutq.errors import UserError
from nutq.progress import notify
from nutq.settings.models import TrainingSettings
from nutq.training.devices import mixed_precision, training_type
from nutq.training.processes import PROCESSES, RANK, sum_over_processes
from nutq.training.task import Batch, Example, Task, seed_everything

_OPTIMIZERS = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam}
_FAILURES_IN_A_ROW = 20
# On a CPU, and from libraries such as k2, cuBLAS and cuDNN, it is a plain RuntimeError.
_OUT_OF_MEMORY = re.compile("can't allocate memory|out of memory|ALLOC_FAILED|ALLOCATION_FAILED")
_LABELS_A_BATCH = 1000  # roughly; float16 needs the loss near its final size before `backward`


class Loaded(NamedTuple, Generic[Example]):
    number: int  # among the run's batches; it seeds what is random in this one
    examples: Sequence[Example]
    batch: Batch


class Updater(Generic[Example]):
    def __init__(self, task: Task[Example], settings: TrainingSettings) -> None:
        self.task, self.settings, self.device = task, settings, task.model.device
        groups = [
            {"params": [p for p in parameters if p.requires_grad], "peak": rate}
            for parameters, rate in task.parameter_groups(settings.learning_rate)
        ]
        self.optimizer = _OPTIMIZERS[settings.optimizer](
            groups, betas=(0.9, settings.beta2), weight_decay=settings.weight_decay, fused=True
        )
        self._parameters = [p for group in self.optimizer.param_groups for p in group["params"]]
        # One buffer, so that summing it over the processes needs no memory of its own.
        sizes = [parameter.numel() for parameter in self._parameters]
        self._buffer = self._parameters[0].new_zeros(sum(sizes))
        self._gradients: list[torch.Tensor] = []
        for parameter, part in zip(self._parameters, self._buffer.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
            self._gradients.append(parameter.grad)
        self._type = training_type(settings.precision)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=self._type == torch.float16)
        self._failures = 0

    def update(self, own: Sequence[Loaded[Example]], rate_share: float) -> float:
        """Step on the mean loss over the labels of all the processes' batches, and return it."""
        self.task.model.train()
        self._buffer.zero_()
        sums = torch.zeros(2, device=self.device)
        for number, examples, batch in own:
            seed_everything(self.settings.seed, number, "update")
            sums += self._accumulate(examples, batch)
        self.scaler.scale(sums)  # which readies the scaler, in a process that had no batch
        sum_over_processes(sums, self._buffer)
        loss = _mean(sums)

        self.scaler.unscale_(self.optimizer)
        to_mean = _LABELS_A_BATCH / sums[1].clamp(min=1)
        norm = torch.nn.utils.get_total_norm(self._gradients, foreach=True) * to_mean
        self._buffer *= to_mean * (self.settings.max_gradient_norm / norm).clamp(max=1)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_share
        if self.scaler.is_enabled() or norm.isfinite():  # the scaler skips by itself
            self.scaler.step(self.optimizer)
            self.scaler.update()
        else:
            notify("A gradient is not a number, and its step is skipped")
        return loss

    @torch.no_grad()
    def dev_loss(self) -> float:
        self.task.model.eval()
        sums = torch.zeros(2, dtype=torch.double, device=self.device)
        for number, examples in list(enumerate(self.task.dev_batches()))[RANK::PROCESSES]:
            seed_everything(self.settings.seed, number, "dev")
            sums += self._accumulate(examples, self.task.collate(examples, augment=False))
        sum_over_processes(sums)
        return _mean(sums)

    def _accumulate(self, examples: Sequence[Example], batch: Batch) -> torch.Tensor:
        """A batch's summed loss and labels. One that does not fit in memory is taken by halves."""
        try:
            sums = self._attempt(batch)
            self._failures = 0
            return sums
        except (MemoryError, RuntimeError) as error:
            out_of_memory = isinstance(error, MemoryError | torch.OutOfMemoryError)
            if not out_of_memory and not _OUT_OF_MEMORY.search(str(error)):
                raise
        self._failures += 1
        if self._failures > _FAILURES_IN_A_ROW:
            raise UserError("nothing fits in memory; choose a smaller model, or freeze more of it")
        torch.cuda.empty_cache()  # only here, where the traceback has let go of its tensors
        sums = torch.zeros(2, device=self.device)
        if len(examples) == 1:
            notify("An example does not fit in memory, and is skipped")
            return sums
        notify(f"A batch of {len(examples)} does not fit in memory, and is taken by halves")
        for half in (examples[::2], examples[1::2]):
            sums += self._accumulate(half, self.task.collate(half, self.task.model.training))
        return sums

    def _attempt(self, batch: Batch) -> torch.Tensor:
        moved = {k: v.to(self.device) if torch.is_tensor(v) else v for k, v in batch.items()}
        with mixed_precision(self.device, self._type):
            summed, labels = self.task.loss(moved)
        if summed.requires_grad:
            # Not `backward`, which would leave part of the gradients behind if memory ran out.
            scaled = self.scaler.scale(summed / _LABELS_A_BATCH)
            gradients = torch.autograd.grad(scaled, self._parameters, materialize_grads=True)
            torch._foreach_add_(self._gradients, gradients)
        return torch.stack([summed.detach().float(), labels.to(self.device, torch.float)])


def _mean(sums: torch.Tensor) -> float:
    summed, labels = sums
    if not summed.isfinite():
        raise UserError("the loss is no longer a number; try a lower learning rate")
    return (summed / labels.clamp(min=1)).item()
