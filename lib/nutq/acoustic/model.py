"""The acoustic model: an encoder and a linear CTC head."""

from __future__ import annotations

import torch

from nutq.acoustic.features import HOP, log_mel
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.whisper import POSITIONS, WhisperEncoder
from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.training.weights import StoredModel

FRAME_SAMPLES = 2 * HOP
FRAME_RATE = SAMPLE_RATE // FRAME_SAMPLES
MAX_FRAMES = POSITIONS
_CONTEXT_FRAMES = 3 * FRAME_RATE  # heard, but not kept, on each side of a long recording's windows


class AcousticModel(StoredModel):
    def __init__(self, encoder: dict[str, int], units: int) -> None:
        super().__init__({"encoder": encoder, "units": units})
        self.encoder = WhisperEncoder(**encoder)
        self.head = torch.nn.Linear(encoder["width"], units)

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(batch, frames, bins) -> log probabilities (batch, frames / 2, units)"""
        logits: torch.Tensor = self.head(self.encoder(features, lengths))
        return logits.float().log_softmax(2)

    @torch.inference_mode()
    def posteriors(self, samples: Samples) -> Posteriors:
        """Log posteriors for audio of any length. Their values are those of half precision, in
        which they are cached, so that a cached and a fresh run decode alike."""
        frames = len(samples) // FRAME_SAMPLES
        kept = MAX_FRAMES if frames <= MAX_FRAMES else MAX_FRAMES - 2 * _CONTEXT_FRAMES
        pieces = [torch.zeros(0, self.config["units"], dtype=torch.half)]
        for start in range(0, frames, kept):
            first = max(0, min(start - _CONTEXT_FRAMES, frames - MAX_FRAMES))
            window = samples[
                first * FRAME_SAMPLES : min(first + MAX_FRAMES, frames) * FRAME_SAMPLES
            ]
            features = log_mel(torch.tensor(window, device=self.device), self.encoder.mel_filters)
            log_probs = self(features[None], torch.tensor([len(features)], device=self.device))[0]
            pieces.append(log_probs[start - first : min(start + kept, frames) - first].half().cpu())
        return Posteriors(torch.cat(pieces).float().numpy())
