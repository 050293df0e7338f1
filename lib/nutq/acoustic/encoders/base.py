"""What the acoustic model asks of an encoder."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import torch
from torch import nn

FRAME_SAMPLES = 320  # every model gives 50 frames a second, whatever its rate inside


class Encoder(nn.Module, ABC):
    kind: ClassVar[str]
    spectral: ClassVar[bool] = True  # whether the features' second axis is frequency
    steps_a_frame: ClassVar[int] = 2  # of the features
    reentrant: ClassVar[bool] = False  # whether several threads may run it at once
    width: int  # of a state
    frames_a_state = 1

    def __init__(self, **arguments: Any) -> None:
        """The arguments of the subclass, from which it is built again. They are kept as JSON."""
        super().__init__()
        self.config = {"kind": self.kind, **arguments}

    @property
    @abstractmethod
    def blocks(self) -> nn.ModuleList:
        """The layers, lowest first. Each returns its states, alone or first in a tuple."""

    @abstractmethod
    def features(self, samples: torch.Tensor) -> torch.Tensor:
        """One utterance of any length -> (steps, bins), with at least one step. Nothing that is
        trained has a part in it."""

    @abstractmethod
    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(batch, steps, bins) and the steps of each -> (batch, states, width)"""

    @abstractmethod
    def freeze(self, layers: int) -> None:
        """Keep the weights of this many blocks, and of all that lies below them."""


def within(lengths: torch.Tensor, size: int) -> torch.Tensor:
    """(batch, size): true where a row is not padding."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]
