"""The acoustic model: an encoder and a CTC head."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from nutq.acoustic.context import LocalContext
from nutq.acoustic.encoders import Encoder, build_encoder
from nutq.acoustic.encoders.base import FRAME_SAMPLES, within
from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.packed import Bfloat16Linear, Int8Linear, bound_kernel_caches, replace_linears
from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.errors import UserError
from nutq.settings.acoustic import Precision
from nutq.training.devices import has_bfloat16, mixed_precision
from nutq.training.weights import StoredModel

FRAME_RATE = SAMPLE_RATE // FRAME_SAMPLES
MAX_FRAMES = 30 * FRAME_RATE
_CONTEXT_FRAMES = 3 * FRAME_RATE  # heard, but not kept, on each side of a long recording's windows

FeatureChange = Callable[[torch.Tensor], torch.Tensor]


class AcousticModel(StoredModel):
    def __init__(self, encoder: Encoder | Mapping[str, Any], units: int, context: int = 0) -> None:
        encoder = encoder if isinstance(encoder, Encoder) else build_encoder(encoder)
        super().__init__({"encoder": encoder.config, "units": units, "context": context})
        self.encoder = encoder
        self.context = LocalContext(encoder.width, context) if context else None
        self.head = nn.Linear(context or encoder.width, encoder.frames_a_state * units)
        self.arithmetic = torch.float32  # of inference

    @classmethod
    def for_inference(
        cls, folder: str | Path, precision: Precision, differentiable: bool = False
    ) -> Self:
        return cls.load(folder).inferring(precision, differentiable)

    def inferring(self, precision: Precision, differentiable: bool = False) -> Self:
        """The same model, no longer fit for training. If it must be `differentiable` by its
        input, it is slower, and takes int8 as auto."""
        bound_kernel_caches()
        self.eval().requires_grad_(False)
        if precision == "int8" and self.device.type != "cpu":
            raise UserError("int8 runs only on the CPU; choose another precision")
        if precision == "bfloat16" or (precision != "float32" and has_bfloat16()):
            self.arithmetic = torch.bfloat16
        kind: Callable[[nn.Linear], nn.Module] = partial(nn.Linear.to, dtype=self.arithmetic)
        if self.device.type == "cpu" and not differentiable:
            if precision == "int8":
                kind = Int8Linear
            elif self.arithmetic == torch.bfloat16 and has_bfloat16():
                kind = Bfloat16Linear
        if isinstance(self.encoder, WhisperEncoder):
            self.encoder.join_projections()
        replace_linears(self.encoder.blocks, kind)
        return self

    @property
    def suits_threads(self) -> bool:
        """Whether it can hear several clips at once, on a core each."""
        return self.device.type == "cpu" and self.encoder.reentrant

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(batch, steps, bins) -> log probabilities (batch, frames, units)"""
        return self.classify(self.encoder(features, lengths), lengths)

    def classify(self, states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """The encoder's states, and the lengths of the features that they came from."""
        frames = lengths // self.encoder.steps_a_frame
        if self.context:
            audible = within(frames / self.encoder.frames_a_state, states.shape[1])
            states = self.context(states, audible)
        with mixed_precision(self.device, torch.float32):
            logits = self.head(states.float()).view(len(states), -1, self.config["units"])
        log_probs: torch.Tensor = logits[:, : frames.max()].log_softmax(2)
        return log_probs

    @torch.inference_mode()
    def posteriors(self, samples: Samples, change: FeatureChange | None = None) -> Posteriors:
        """Log posteriors for audio of any length. Their values are those of half precision, in
        which they are cached, so that a cached and a fresh run decode alike."""
        frames = len(samples) // FRAME_SAMPLES
        kept = MAX_FRAMES if frames <= MAX_FRAMES else MAX_FRAMES - 2 * _CONTEXT_FRAMES
        pieces = [torch.zeros(0, self.config["units"], dtype=torch.half)]
        for start in range(0, frames, kept):
            first = max(0, min(start - _CONTEXT_FRAMES, frames - MAX_FRAMES))
            last = min(first + MAX_FRAMES, frames)
            window = torch.tensor(samples[first * FRAME_SAMPLES : last * FRAME_SAMPLES])
            with mixed_precision(self.device, self.arithmetic):
                log_probs = self(*featurize(self.encoder, [window], [last - first], change))[0]
            pieces.append(log_probs[start - first : min(start + kept, frames) - first].half().cpu())
        return Posteriors(torch.cat(pieces).float().numpy())


def featurize(
    encoder: Encoder,
    utterances: Sequence[torch.Tensor],
    frames: Sequence[int],
    change: FeatureChange | None = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Padded features, and their lengths. An utterance that is given other than its own number of
    frames is stretched to them, which changes its tempo."""
    device, batch = next(encoder.parameters()).device, []
    for samples, count in zip(utterances, frames, strict=True):
        # Spectra need float32; convolutions do not.
        exact = mixed_precision(device, torch.float32) if encoder.spectral else nullcontext()
        with torch.no_grad(), exact:
            features = encoder.features(samples.to(device)).T[None]
        steps = count * encoder.steps_a_frame
        if count == len(samples) // FRAME_SAMPLES:
            features = functional.pad(features, (0, steps), "replicate")[0, :, :steps].T
        else:
            features = functional.interpolate(features, steps, mode="linear")[0].T
        batch.append(change(features) if change else features)
    lengths = torch.tensor([len(features) for features in batch], device=device)
    return pad_sequence(batch, batch_first=True), lengths
