"""Whisper's log-mel features, without its padding to 30 s."""

from __future__ import annotations

import torch

HOP = 160  # samples: 100 feature frames a second
WINDOW = 400


def log_mel(samples: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """(samples,) and (bins, 201) -> (samples // HOP, bins)"""
    window = torch.hann_window(WINDOW, device=samples.device)
    padded = torch.nn.functional.pad(samples, (0, WINDOW))  # the shortest clip must fill a window
    power = torch.stft(padded, WINDOW, HOP, window=window, return_complex=True).abs() ** 2
    mel = (filters @ power).clamp(min=1e-10).log10()
    mel = torch.maximum(mel, mel.max() - 8)
    return ((mel + 4) / 4).T[: len(samples) // HOP]
