"""A new acoustic model on a published encoder."""

from __future__ import annotations

import torch
import transformers

from nutq.acoustic.model import AcousticModel
from nutq.errors import UserError
from nutq.settings.models import AcousticSettings


def start_model(settings: AcousticSettings, units: int) -> AcousticModel:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(settings.encoder)
        if config.model_type != "whisper":
            raise ValueError(f"it is a {config.model_type} model, not a Whisper")
        published = transformers.WhisperModel.from_pretrained(settings.encoder).encoder
    except (OSError, ValueError) as error:
        raise UserError(f"acoustic.encoder: cannot use '{settings.encoder}': {error}") from None
    shape = {
        "bins": config.num_mel_bins,
        "width": config.d_model,
        "heads": config.encoder_attention_heads,
        "hidden": config.encoder_ffn_dim,
        "layers": config.encoder_layers,
    }
    model = AcousticModel(shape, units)
    filters = transformers.WhisperFeatureExtractor(config.num_mel_bins).mel_filters
    model.encoder.load_state_dict(
        {**published.state_dict(), "mel_filters": torch.tensor(filters.T)}
    )
    model.encoder.freeze(settings.frozen_layers)
    return model
