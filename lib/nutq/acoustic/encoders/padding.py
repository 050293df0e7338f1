"""Keeps a batch's padding from convolutions, which no attention mask does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import nn

from nutq.acoustic.encoders.base import within


@contextmanager
def padding_silenced(module: nn.Module, lengths: torch.Tensor) -> Iterator[None]:
    """Its padded convolutions hear zeros after an utterance's end, as if it were alone."""

    def silenced(_: nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
        return inputs[0] * within(lengths, inputs[0].shape[2])[:, None]

    with ExitStack() as hooks:
        for part in module.modules():
            if isinstance(part, nn.Conv1d) and part.padding != (0,):
                hooks.enter_context(part.register_forward_pre_hook(silenced))
        yield
