"""A new acoustic model, on a published encoder or from scratch."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors import SafetensorError

from nutq.acoustic.encoders import Encoder, speechbrain
from nutq.acoustic.encoders.conformer import ConformerEncoder
from nutq.acoustic.encoders.wav2vec import Wav2VecEncoder
from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.model import AcousticModel
from nutq.errors import UserError
from nutq.lexicon.units import PublishedUnits, Units
from nutq.settings.acoustic import FROM_SCRATCH, AcousticSettings

_WAV2VEC_FAMILY = ("wav2vec2", "wav2vec2-conformer", "hubert", "wavlm", "data2vec-audio")


def start_model(settings: AcousticSettings, units: Units) -> AcousticModel:
    """With the units of a published CTC checkpoint, the model has its head, and no context."""
    if settings.encoder == FROM_SCRATCH:
        size = settings.conformer
        encoder = ConformerEncoder.from_scratch(size.width, size.layers)
        return AcousticModel(encoder, len(units.symbols), settings.context)
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        if isinstance(units, PublishedUnits):
            return _published_model(settings, units)
        return AcousticModel(_published_encoder(settings), len(units.symbols), settings.context)
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(f"acoustic.encoder: cannot use '{settings.encoder}': {error}") from None


def _published_encoder(settings: AcousticSettings) -> Encoder:
    folder = Path(settings.encoder)
    if not folder.is_dir():
        if folder.is_absolute() or len(folder.parts) > 2:
            raise ValueError("there is no such folder")
        folder = _speechbrain_download(settings.encoder) or folder
    if (folder / speechbrain.WEIGHTS).is_file():
        return speechbrain.read_encoder(folder)
    if folder.is_dir() and not (folder / "config.json").is_file():
        raise ValueError(f"it has no config.json, nor SpeechBrain's {speechbrain.WEIGHTS}")
    return _encoder_of(_loaded(transformers.AutoModel, settings.encoder), settings)


def _speechbrain_download(name: str) -> Path | None:
    """Tried only for what transformers cannot read, whose error stands if this fails too."""
    with suppress(OSError, ValueError):
        transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        return None
    with suppress(OSError, ValueError):
        return Path(snapshot_download(name, allow_patterns=speechbrain.FILES))
    return None


def _loaded(auto_class: Any, checkpoint: str) -> Any:
    """Where transformers would make up the weights that a checkpoint lacks, this refuses it."""
    kind = transformers.AutoConfig.from_pretrained(checkpoint, trust_remote_code=False).model_type
    if kind not in ("whisper", "wav2vec2-bert", *_WAV2VEC_FAMILY):
        raise ValueError(f"it is a {kind} model, not a Whisper or one of the wav2vec 2.0 family")
    published, report = auto_class.from_pretrained(
        checkpoint, dtype=torch.float32, ignore_mismatched_sizes=True, output_loading_info=True
    )
    if report["mismatched_keys"]:
        raise ValueError("its weights do not fit its config.json")
    if missing := [name for name in report["missing_keys"] if not name.endswith("spec_embed")]:
        raise ValueError(f"it lacks the weights {min(missing)}")
    return published


def _encoder_of(published: transformers.PreTrainedModel, settings: AcousticSettings) -> Encoder:
    if isinstance(published, transformers.WhisperModel):
        return WhisperEncoder.of(published.encoder, settings.pool_after)
    if published.config.model_type == "wav2vec2-bert":
        return ConformerEncoder.of(published)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(settings.encoder)  # type: ignore[no-untyped-call]
    return Wav2VecEncoder.of(published, extractor.do_normalize)


def _published_model(settings: AcousticSettings, units: PublishedUnits) -> AcousticModel:
    published = _loaded(transformers.AutoModelForCTC, settings.encoder)
    model = AcousticModel(_encoder_of(published.base_model, settings), len(units.symbols))
    rows = units.rows * model.encoder.frames_a_state  # a slower model's frames are repeated
    model.head.load_state_dict({k: v[rows] for k, v in published.lm_head.state_dict().items()})
    return model
