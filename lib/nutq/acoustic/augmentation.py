"""Random changes to an utterance's features that leave its transcript true."""

from __future__ import annotations

import math
import random

import torch
from lhotse.dataset import SpecAugment
from torch.nn import functional

from nutq.settings.models import AugmentationSettings

_TIME_MASK_FRAMES = 12  # about one sound, so that a masked letter can still be told


def draw_tempo(settings: AugmentationSettings) -> float:
    return math.exp(
        random.uniform(math.log(settings.slowest_tempo), math.log(settings.fastest_tempo))
    )


def augmented(features: torch.Tensor, frames: int, settings: AugmentationSettings) -> torch.Tensor:
    """Stretch (time, bins) features to `frames`, warp their spectrum, and mask parts of them."""
    bins = features.shape[1]
    warped = round(bins * (1 + random.uniform(-1, 1) * settings.frequency_warp))
    image = functional.interpolate(features[None, None], (frames, warped), mode="bilinear")[0]
    image = functional.pad(image, (0, max(0, bins - warped)), "replicate")[..., :bins]
    masked_frames = settings.time_mask_share * frames
    if masked_frames < 1:
        return image[0]
    mask = SpecAugment(
        time_warp_factor=None,
        features_mask_size=max(1, settings.frequency_mask),
        num_frame_masks=math.ceil(masked_frames),
        frames_mask_size=_TIME_MASK_FRAMES,
        max_frames_mask_fraction=settings.time_mask_share,
    )
    masked: torch.Tensor = mask(image)[0]
    return masked
