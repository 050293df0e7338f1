"""wav2vec 2.0 and its kin (XLSR, HuBERT, WavLM), which hear the waveform through convolutions."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Self

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, PreTrainedModel

from nutq.acoustic.encoders.base import FRAME_SAMPLES, Encoder, within
from nutq.acoustic.encoders.padding import padding_silenced

_WINDOW = 400  # the samples that one output of the convolutions hears
_NO_MASKING = {"apply_spec_augment": False, "mask_time_prob": 0.0, "mask_feature_prob": 0.0}
_NO_RECOMPUTING = {"gradient_checkpointing": False}  # which would not see the silenced padding


class TransformersEncoder(Encoder):
    """A speech model of the transformers library."""

    def __init__(self, published: dict[str, Any], **arguments: Any) -> None:
        super().__init__(published=published, **arguments)
        config = AutoConfig.for_model(**{**published, **_NO_MASKING, **_NO_RECOMPUTING})
        self.network: Any = AutoModel.from_config(config, dtype=torch.float32)
        self.width = config.hidden_size
        self.adapters: tuple[nn.Module, ...] = ()
        if adapter := getattr(self.network, "adapter", None):
            adapter.layerdrop = 0.0  # to drop one of its layers would change the frame rate
            self.adapters, self.width = tuple(adapter.layers), config.output_hidden_size
            self.frames_a_state = config.adapter_stride**config.num_adapter_layers
        if config.model_type == "wav2vec2-conformer":
            self.network.encoder.pos_conv_embed.requires_grad_(False)  # it is never used
        if config.model_type == "wavlm":
            for name, module in self.blocks.named_modules():
                if name.endswith(
                    "_proj"
                ):  # attention reads their weights, so they stay as they are
                    module.keeps_weights = True

    @property
    def blocks(self) -> nn.ModuleList:
        layers: nn.ModuleList = self.network.encoder.layers
        return layers

    def freeze(self, layers: int) -> None:
        if layers:
            config, encoder = self.network.config, self.network.encoder
            positions = getattr(encoder, "pos_conv_embed", nn.Identity())
            below = [self.network.feature_projection, positions, self.blocks[:layers]]
            is_conformer = config.model_type in ("wav2vec2-bert", "wav2vec2-conformer")
            if not (is_conformer or getattr(config, "do_stable_layer_norm", False)):
                below.append(encoder.layer_norm)  # which then precedes the blocks
            for module in below:
                module.requires_grad_(False)

    def states(
        self, inputs: torch.Tensor, mask: torch.Tensor, frames: torch.Tensor
    ) -> torch.Tensor:
        if rotary := getattr(self.network.encoder, "embed_positions", None):
            rotary.cached_sequence_length = None  # training cannot use what inference has cached
        with ExitStack() as hooks:
            hooks.enter_context(padding_silenced(self.network.encoder, frames))
            for adapter in self.adapters:
                hooks.enter_context(padding_silenced(adapter, frames))
                frames = (frames - 1) // self.network.config.adapter_stride + 1
            states: torch.Tensor = self.network(inputs, mask.long()).last_hidden_state
        return states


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
            for name, value in weights_of(published).items()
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
        return self.states(features.mT, within(samples, int(samples.max())), lengths)


def described(published: PreTrainedModel) -> dict[str, Any]:
    """Its configuration, without the path that it came from."""
    return {k: v for k, v in published.config.to_dict().items() if not k.startswith("_")}


def weights_of(published: PreTrainedModel) -> dict[str, torch.Tensor]:
    """All but that of its own masking, which is off."""
    return {k: v for k, v in published.state_dict().items() if k != "masked_spec_embed"}
