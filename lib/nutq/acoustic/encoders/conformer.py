"""A Conformer on Kaldi's filterbanks: w2v-BERT, or the same design from scratch."""

from __future__ import annotations

from typing import Any, Self

import torch
from torch.nn import functional
from transformers import PreTrainedModel, SeamlessM4TFeatureExtractor, Wav2Vec2BertConfig

from nutq.acoustic.encoders.base import within
from nutq.acoustic.encoders.wav2vec import TransformersEncoder, described, weights_of

_HOP, _WINDOW, _FFT = 160, 400, 512
_PRE_EMPHASIS = 0.97
_HEADS = 4


class ConformerEncoder(TransformersEncoder):
    kind = "conformer"
    window: torch.Tensor
    mel_filters: torch.Tensor

    def __init__(self, published: dict[str, Any]) -> None:
        super().__init__(published)
        extractor = SeamlessM4TFeatureExtractor()  # type: ignore[no-untyped-call]
        self.register_buffer("window", torch.tensor(extractor.window).float())
        self.register_buffer("mel_filters", torch.tensor(extractor.mel_filters).float())

    @classmethod
    def of(cls, published: PreTrainedModel) -> Self:
        encoder = cls(described(published))
        encoder.network.load_state_dict(weights_of(published))
        return encoder

    @classmethod
    def from_scratch(cls, width: int, layers: int) -> Self:
        config = Wav2Vec2BertConfig(
            hidden_size=width,
            num_hidden_layers=layers,
            num_attention_heads=_HEADS,
            intermediate_size=4 * width,
            position_embeddings_type="rotary",
            hidden_dropout=0.1,
            layerdrop=0.0,
        )
        return cls(config.to_dict())

    def features(self, samples: torch.Tensor) -> torch.Tensor:
        """Those of the extractor in transformers, which loops over frames in Python."""
        padded = functional.pad(samples, (0, max(0, _WINDOW + _HOP - len(samples))))
        windows = padded.unfold(0, _WINDOW, _HOP) * 2**15
        windows = windows - windows.mean(1, keepdim=True)
        windows = windows - _PRE_EMPHASIS * torch.cat([windows[:, :1], windows[:, :-1]], 1)
        power = torch.fft.rfft(windows * self.window, _FFT).abs() ** 2
        mel: torch.Tensor = (power @ self.mel_filters).clamp(min=torch.finfo().eps).log()
        return (mel - mel.mean(0)) / (mel.var(0) + 1e-7).sqrt()

    def forward(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        pairs, frames = features.unflatten(1, (-1, 2)).flatten(2), lengths // 2
        return self.states(pairs, within(frames, pairs.shape[1]), frames)
