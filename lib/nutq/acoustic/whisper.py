"""Whisper's encoder for input of any length up to 30 s. The one in transformers takes exactly 30 s
and no mask, so short utterances would cost as much as long ones. Its weights load here."""

from __future__ import annotations

import torch
from torch import nn
from torch.nn import functional

from nutq.acoustic.features import WINDOW

POSITIONS = 1500


class WhisperEncoder(nn.Module):
    mel_filters: torch.Tensor

    def __init__(self, bins: int, width: int, heads: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.register_buffer("mel_filters", torch.zeros(bins, WINDOW // 2 + 1))
        self.conv1 = nn.Conv1d(bins, width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(POSITIONS, width).requires_grad_(False)
        self.layers = nn.ModuleList(_Layer(width, heads, hidden) for _ in range(layers))
        self.layer_norm = nn.LayerNorm(width)

    def freeze(self, layers: int) -> None:
        if layers:
            for module in (self.conv1, self.conv2, self.layers[:layers]):
                module.requires_grad_(False)

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(batch, frames, bins) -> (batch, frames / 2, width)"""
        states = functional.gelu(self.conv1(features.transpose(1, 2)))
        states = functional.gelu(self.conv2(states)).transpose(1, 2)
        states = states + self.embed_positions.weight[: states.shape[1]]
        audible = torch.arange(states.shape[1], device=states.device) * 2 < lengths[:, None]
        for layer in self.layers:
            states = layer(states, audible[:, None, None])
        encoded: torch.Tensor = self.layer_norm(states)
        return encoded


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn = nn.ModuleDict(
            {
                f"{name}_proj": nn.Linear(width, width, name != "k")
                for name in ("q", "k", "v", "out")
            }
        )
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        normal = self.self_attn_layer_norm(states)
        query, key, value = (
            self.self_attn[f"{name}_proj"](normal).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for name in "qkv"
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        states = states + self.self_attn["out_proj"](attended.transpose(1, 2).flatten(2))
        change: torch.Tensor = self.fc2(functional.gelu(self.fc1(self.final_layer_norm(states))))
        return states + change
