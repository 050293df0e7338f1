"""The encoders. A kind's module is imported only when it is used, as some take seconds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from nutq.acoustic.encoders.base import Encoder


def encoder_class(kind: str) -> type[Encoder]:
    match kind:
        case "whisper":
            from nutq.acoustic.encoders.whisper import WhisperEncoder

            return WhisperEncoder
        case "wav2vec":
            from nutq.acoustic.encoders.wav2vec import Wav2VecEncoder

            return Wav2VecEncoder
        case "conformer":
            from nutq.acoustic.encoders.conformer import ConformerEncoder

            return ConformerEncoder
        case "best_rq":
            from nutq.acoustic.encoders.best_rq import BestRqEncoder

            return BestRqEncoder
    raise ValueError(f"there is no encoder of the kind '{kind}'")


def build_encoder(config: Mapping[str, Any]) -> Encoder:
    """With random weights, from an encoder's `config`."""
    arguments = dict(config)
    return encoder_class(arguments.pop("kind"))(**arguments)
