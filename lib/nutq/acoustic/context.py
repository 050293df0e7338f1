"""New layers between a pretrained encoder and the CTC head."""

from __future__ import annotations

import torch
from torch import nn
from torch.nn import functional

_KERNEL, _LAYERS = 5, 2


class LocalContext(nn.Module):
    """Convolutions over a few neighbouring states. CTC must place a letter and then its mark, which
    these learn at the head's high rate, while the encoder keeps most of what it knew."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(inputs, width)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, width, _KERNEL, padding="same") for _ in range(_LAYERS)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, states: torch.Tensor, audible: torch.Tensor) -> torch.Tensor:
        """(batch, states, inputs) and (batch, states) -> (batch, states, width)"""
        states = self.narrow(functional.layer_norm(states, states.shape[2:]))
        for convolution in self.convolutions:
            states = states + convolution((functional.gelu(states) * audible[..., None]).mT).mT
        normal: torch.Tensor = self.norm(states.float())
        return normal
