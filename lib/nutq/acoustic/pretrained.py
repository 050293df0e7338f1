"""A new acoustic model, on a published encoder or from scratch."""

from __future__ import annotations

import torch
import transformers

from nutq.acoustic.encoders import Encoder
from nutq.acoustic.encoders.conformer import ConformerEncoder
from nutq.acoustic.encoders.wav2vec import Wav2VecEncoder
from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.model import AcousticModel
from nutq.errors import UserError
from nutq.lexicon.units import PublishedUnits, Units
from nutq.settings.acoustic import AcousticSettings

FROM_SCRATCH = "conformer"
_WAV2VEC_FAMILY = ("wav2vec2", "wav2vec2-conformer", "hubert", "wavlm", "data2vec-audio")


def start_model(settings: AcousticSettings, units: Units) -> AcousticModel:
    """With the units of a published CTC checkpoint, the model also has its head."""
    if settings.encoder == FROM_SCRATCH:
        size = settings.conformer
        encoder = ConformerEncoder.from_scratch(size.width, size.layers)
        return AcousticModel(encoder, len(units.symbols))
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        if isinstance(units, PublishedUnits):
            return _published_model(settings, units)
        return AcousticModel(_published_encoder(settings), len(units.symbols))
    except (OSError, ValueError) as error:
        raise UserError(f"acoustic.encoder: cannot use '{settings.encoder}': {error}") from None


def _published_encoder(settings: AcousticSettings) -> Encoder:
    kind = transformers.AutoConfig.from_pretrained(settings.encoder).model_type
    if kind not in ("whisper", "wav2vec2-bert", *_WAV2VEC_FAMILY):
        raise ValueError(f"it is a {kind} model, not a Whisper or one of the wav2vec 2.0 family")
    published = transformers.AutoModel.from_pretrained(settings.encoder, dtype=torch.float32)
    return _encoder_of(published, settings)


def _encoder_of(published: transformers.PreTrainedModel, settings: AcousticSettings) -> Encoder:
    if isinstance(published, transformers.WhisperModel):
        return WhisperEncoder.of(published.encoder, settings.pool_after)
    if published.config.model_type == "wav2vec2-bert":
        return ConformerEncoder.of(published)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(settings.encoder)  # type: ignore[no-untyped-call]
    return Wav2VecEncoder.of(published, extractor.do_normalize)


def _published_model(settings: AcousticSettings, units: PublishedUnits) -> AcousticModel:
    published = transformers.AutoModelForCTC.from_pretrained(settings.encoder, dtype=torch.float32)
    model = AcousticModel(_encoder_of(published.base_model, settings), len(units.symbols))
    rows = units.rows * model.encoder.frames_a_state  # a slower model's frames are repeated
    model.head.load_state_dict({k: v[rows] for k, v in published.lm_head.state_dict().items()})
    return model
