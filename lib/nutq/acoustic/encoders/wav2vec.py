"""wav2vec 2.0 and its kin (XLSR, HuBERT, WavLM), which hear the waveform through convolutions."""

from __future__ import annotations

from typing import Any, Self

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, PreTrainedModel

from nutq.acoustic.encoders.base import FRAME_SAMPLES, Encoder, within

_WINDOW = 400  # the samples that one output of the convolutions hears


class TransformersEncoder(Encoder):
    """A speech model of the transformers library."""

    def __init__(self, published: dict[str, Any], **arguments: Any) -> None:
        super().__init__(published=published, **arguments)
        config = AutoConfig.for_model(**{**published, "apply_spec_augment": False})
        self.network: Any = AutoModel.from_config(config, dtype=torch.float32)
        adapted = getattr(config, "add_adapter", False)
        self.width = config.output_hidden_size if adapted else config.hidden_size
        self.frames_a_state = config.adapter_stride**config.num_adapter_layers if adapted else 1

    @property
    def blocks(self) -> nn.ModuleList:
        layers: nn.ModuleList = self.network.encoder.layers
        return layers

    def freeze(self, layers: int) -> None:
        if layers:
            positions = getattr(self.network.encoder, "pos_conv_embed", nn.Identity())
            below = [self.network.feature_projection, positions, self.blocks[:layers]]
            if not getattr(self.network.config, "do_stable_layer_norm", True):
                below.append(self.network.encoder.layer_norm)  # which then precedes the blocks
            for module in below:
                module.requires_grad_(False)


class Wav2VecEncoder(TransformersEncoder):
    """The convolutions are never trained, so their outputs are the features."""

    kind = "wav2vec"
    spectral = False
    steps_a_frame = 1

    def __init__(self, published: dict[str, Any], normalize: bool) -> None:
        super().__init__(published, normalize=normalize)
        if self.network.config.inputs_to_logits_ratio != FRAME_SAMPLES:
            raise ValueError("its convolutions do not give 50 frames a second")
        self.normalize = normalize
        self.convolutions = self.network.feature_extractor.requires_grad_(False)
        self.network.feature_extractor = nn.Identity()

    @classmethod
    def of(cls, published: PreTrainedModel, normalize: bool) -> Self:
        encoder = cls(described(published), normalize)
        weights = {
            f"network.{name}".replace("network.feature_extractor.", "convolutions."): value
            for name, value in published.state_dict().items()
        }
        encoder.load_state_dict(weights)
        return encoder

    def features(self, samples: torch.Tensor) -> torch.Tensor:
        if self.normalize:
            samples = functional.layer_norm(samples, samples.shape, eps=1e-7)
        padded = functional.pad(samples, (0, max(0, _WINDOW + FRAME_SAMPLES - len(samples))))
        features: torch.Tensor = self.convolutions(padded[None])[0].T.float()
        return features

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        samples = (lengths - 1) * FRAME_SAMPLES + _WINDOW  # the network wants a mask of samples
        mask = within(samples, int(samples.max())).long()
        states: torch.Tensor = self.network(features.mT, attention_mask=mask).last_hidden_state
        return states


def described(published: PreTrainedModel) -> dict[str, Any]:
    """Its configuration, without the path that it came from."""
    return {k: v for k, v in published.config.to_dict().items() if not k.startswith("_")}
