"""The processes that torchrun starts. Each takes its share of a step's batches."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import distributed

RANK, PROCESSES = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


@contextmanager
def process_group() -> Iterator[None]:
    """On leaving it, every process waits for the others, and so for what the first one wrote."""
    if PROCESSES == 1:
        yield
        return
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    yield
    distributed.barrier()
    distributed.destroy_process_group()


def sum_over_processes(tensors: Sequence[torch.Tensor]) -> None:
    """In place."""
    if PROCESSES > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, summed in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(summed.view_as(tensor))
