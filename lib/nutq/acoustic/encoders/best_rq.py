"""The Conformer of SpeechBrain's BEST-RQ recipe, as AraBEST-RQ has it: 25 states a second.

SpeechBrain itself cannot be imported without torchaudio, whose usual build does not load beside a
CPU build of torch. So the network is written out here, and tested against SpeechBrain's."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

from nutq.acoustic.encoders.base import Encoder, within
from nutq.corpus.audio import SAMPLE_RATE

ACTIVATIONS = {"GELU": nn.GELU, "ReLU": nn.ReLU, "SiLU": nn.SiLU, "Swish": nn.SiLU}
_HOP = 160
_STEPS_A_STATE = 4
_RANGE = 80.0  # of the features, in dB
_DROPOUT = 0.1


class BestRqEncoder(Encoder):
    kind = "best_rq"
    frames_a_state = 2
    mel_filters: torch.Tensor
    statistics: torch.Tensor | None

    def __init__(
        self,
        spectra: dict[str, int],
        global_statistics: bool,
        convolutions: Sequence[Sequence[int]],
        layers: int,
        block: dict[str, int],
        activation: str,
    ) -> None:
        """`spectra` has the bins, and the samples of a window and of its transform; each of the two
        `convolutions` has its channels and kernel size; `block` has the arguments of _Block."""
        super().__init__(
            spectra=spectra,
            global_statistics=global_statistics,
            convolutions=convolutions,
            layers=layers,
            block=block,
            activation=activation,
        )
        self.width, bins = block["width"], spectra["bins"]
        self.fft, self.window = spectra["fft"], spectra["window"]
        self.register_buffer("mel_filters", _mel_filters(bins, self.fft), persistent=False)
        self.register_buffer("statistics", torch.ones(2, bins) if global_statistics else None)
        self.halvings = nn.Sequential()
        for (inputs, _), (channels, kernel) in pairwise([(1, 0), *convolutions]):
            self.halvings.append(_Halving(inputs, channels, kernel, bins := (bins + 1) // 2))
        self.projection = nn.Linear(bins * channels, self.width)
        self.layers = nn.ModuleList(_Block(ACTIVATIONS[activation], **block) for _ in range(layers))
        self.norm = nn.LayerNorm(self.width, eps=1e-6)

    @property
    def blocks(self) -> nn.ModuleList:
        return self.layers

    def freeze(self, layers: int) -> None:
        if layers:
            for module in (self.halvings, self.projection, self.layers[:layers]):
                module.requires_grad_(False)

    def features(self, samples: torch.Tensor) -> torch.Tensor:
        window = torch.hamming_window(self.window, device=samples.device)
        padded = functional.pad(samples, (self.fft // 2, self.fft // 2))
        spectrum = torch.stft(
            padded, self.fft, _HOP, self.window, window, center=False, return_complex=True
        )
        mel = 10 * (spectrum.abs().square().T @ self.mel_filters).clamp(min=1e-10).log10()
        mel = torch.maximum(mel, mel.max() - _RANGE)
        own = mel.mean(0), mel.std(0, correction=0)
        mean, deviation = own if self.statistics is None else self.statistics
        return (mel - mean) / deviation.clamp(min=1e-3)

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        features = functional.pad(features, (0, 0, 0, -features.shape[1] % _STEPS_A_STATE))
        states = self.projection(self.halvings(features[..., None]).flatten(2))
        states = functional.dropout(states, _DROPOUT, self.training)
        heard = within((lengths - 1) // _STEPS_A_STATE + 1, states.shape[1])
        distances = _sinusoids(states.shape[1], self.width, states.device)
        for layer in self.layers:
            states = layer(states, heard, distances)
        encoded: torch.Tensor = self.norm(states)
        return encoded


def _mel_filters(bins: int, fft: int) -> torch.Tensor:
    """(frequencies, bins). Unlike the usual triangles, these fall as steeply as they rise."""
    top = (1 + SAMPLE_RATE / 2 / 700) ** torch.linspace(0, 1, bins + 2)
    corners = 700 * (top[:-1] - 1)
    hertz = torch.linspace(0, SAMPLE_RATE / 2, fft // 2 + 1)[:, None]
    return (1 - (hertz - corners[1:]).abs() / corners.diff()).clamp(min=0)


def _sinusoids(count: int, width: int, device: torch.device) -> torch.Tensor:
    rates = 10000.0 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(count, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)


class _Halving(nn.Module):
    """Halves the steps and the bins of (batch, steps, bins, channels)."""

    def __init__(self, inputs: int, channels: int, kernel: int, bins: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, channels, kernel, 2, kernel // 2, padding_mode="reflect")
        self.norm = nn.LayerNorm([bins, channels])

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        halved = self.norm(self.conv(images.transpose(1, 3)).transpose(1, 3))
        return functional.dropout(functional.leaky_relu(halved), _DROPOUT, self.training)


class _Block(nn.Module):
    def __init__(
        self, activation: type[nn.Module], width: int, heads: int, hidden: int, kernel: int
    ) -> None:
        super().__init__()
        self.before, self.after = (
            nn.Sequential(
                *(nn.LayerNorm(width), nn.Linear(width, hidden), activation()),
                *(nn.Dropout(_DROPOUT), nn.Linear(hidden, width), nn.Dropout(_DROPOUT)),
            )
            for _ in range(2)
        )
        self.attention = _Attention(width, heads)
        self.gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GLU())
        self.conv = nn.Conv1d(width, width, kernel, padding=kernel // 2, groups=width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), activation(), nn.Linear(width, width), nn.Dropout(_DROPOUT)
        )
        self.norm = nn.LayerNorm(width)

    def forward(
        self, states: torch.Tensor, heard: torch.Tensor, distances: torch.Tensor
    ) -> torch.Tensor:
        states = states.float() + self.before(states) / 2
        states = states + self.attention(states, heard, distances)
        states = states + self.mix(self.conv((self.gate(states) * heard[..., None]).mT).mT)
        encoded: torch.Tensor = self.norm(states + self.after(states) / 2)
        return encoded


class _Attention(nn.Module):
    """Transformer-XL's, except that SpeechBrain's positions tell distance and not direction."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.scale = heads, width**-0.5
        self.norm = nn.LayerNorm(width)
        self.inputs = nn.Linear(width, 3 * width, bias=False)
        self.distances = nn.Linear(width, width, bias=False)
        self.content_bias = nn.Parameter(torch.zeros(heads, 1, width // heads))
        self.distance_bias = nn.Parameter(torch.zeros(heads, 1, width // heads))
        self.output = nn.Linear(width, width)

    def forward(
        self, states: torch.Tensor, heard: torch.Tensor, distances: torch.Tensor
    ) -> torch.Tensor:
        inputs = self.inputs(self.norm(states)).unflatten(2, (self.heads, 3, -1))
        query, key, value = inputs.transpose(1, 2).unbind(3)
        by_distance = self.distances(distances).unflatten(1, (self.heads, -1)).permute(1, 2, 0)
        scores = (query + self.distance_bias) * self.scale @ by_distance
        places = torch.arange(len(distances), device=states.device)
        bias = scores.gather(3, (places - places[:, None]).abs().expand_as(scores))
        attended = functional.scaled_dot_product_attention(
            query + self.content_bias,
            key,
            value,
            bias.masked_fill(~heard[:, None, None], -torch.inf),
            _DROPOUT * self.training,
            scale=self.scale,
        )
        output: torch.Tensor = self.output(attended.transpose(1, 2).flatten(2))
        return output
