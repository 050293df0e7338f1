"""Adaptation to a speaker or channel: an affine map of the features, as in CMLLR, fitted by CTC."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from nutq.acoustic.encoders.base import FRAME_SAMPLES
from nutq.acoustic.losses import GraphLoss, loss_engine
from nutq.acoustic.model import FRAME_RATE, AcousticModel, featurize
from nutq.acoustic.targets import target_words
from nutq.corpus.audio import Samples
from nutq.graphs.vowelling import vowelling_graph
from nutq.lexicon.units import Units
from nutq.search.hlg import expand
from nutq.settings.acoustic import AdaptationSettings
from nutq.text_model.encoding import batches_by_length
from nutq.training.devices import mixed_precision

UNSURE = "0"  # in a transcript, a word that no units spell, and so a wildcard
_BATCH_FRAMES = 12 * FRAME_RATE
_MOST_EPOCHS = 4  # a few seconds of speech get few steps, or they would be learnt by heart
_BINS_A_KNOT = 5


class Guessed(NamedTuple):
    samples: Samples  # at most 30 s
    text: str  # normalized


class SpeakerTransform(nn.Module):
    """Each bin has an offset, a gain, and a shift towards its neighbour, which warps the spectrum.
    Over a spectrum they change smoothly, so that seconds of speech can fit them."""

    def __init__(self, bins: int, spectral: bool) -> None:
        super().__init__()
        self.spectral = spectral
        self.knots = nn.Parameter(torch.zeros(3, bins // _BINS_A_KNOT if spectral else bins))

    @classmethod
    def identity(cls, model: AcousticModel) -> SpeakerTransform:
        bins = featurize(model.encoder, [torch.zeros(FRAME_SAMPLES)], [1])[0].shape[2]
        return cls(bins, model.encoder.spectral).to(model.device)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        bins = features.shape[1]
        offset, gain, shift = functional.interpolate(self.knots[None], bins, mode="linear")[0]
        changed = features + offset + gain * (features - features.mean(0))
        return changed + 4 * shift * torch.gradient(features, dim=1)[0] * self.spectral


def fit_transform(
    transform: SpeakerTransform,
    model: AcousticModel,
    units: Units,
    speech: Sequence[Guessed],
    settings: AdaptationSettings,
) -> None:
    """Carry on from the transform as it is. The model does not change."""
    graph_loss = GraphLoss(units, loss_engine("numba"))
    batches = list(batches_by_length(speech, _frames, _BATCH_FRAMES))
    steps = min(settings.steps, _MOST_EPOCHS * len(batches))
    optimizer = torch.optim.Adam(transform.parameters(), settings.learning_rate, betas=(0.6, 0.95))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.1, steps)
    for batch in islice(cycle(batches), steps):
        frames = list(map(_frames, batch))
        targets = (target_words(guessed.text, "full", units, None) for guessed in batch)
        graphs = [expand(vowelling_graph(words, units, exact=True)) for words in targets]
        utterances = [torch.tensor(guessed.samples) for guessed in batch]
        with torch.enable_grad(), mixed_precision(model.device, model.arithmetic):
            log_probs = model(*featurize(model.encoder, utterances, frames, transform))
            loss = graph_loss.ctc(log_probs, frames, graphs) / sum(frames)
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()


def _frames(guessed: Guessed) -> int:
    return len(guessed.samples) // FRAME_SAMPLES
