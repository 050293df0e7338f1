"""A new encoder-decoder from a published Whisper."""

from __future__ import annotations

import json
from collections.abc import Iterable

import torch
import transformers
from safetensors import SafetensorError
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.seq2seq.model import END, PROMPT, Seq2SeqModel
from nutq.errors import UserError
from nutq.settings.whisper import WhisperSettings
from nutq.text.script import DAGGER, LETTERS, MARK_SIGNS

_DECODER_SHAPE = (
    "d_model",
    "decoder_layers",
    "decoder_attention_heads",
    "decoder_ffn_dim",
    "max_target_positions",
    "activation_function",
)


def start_model(settings: WhisperSettings) -> Seq2SeqModel:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return _published_model(settings)
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(f"whisper.model: cannot use '{settings.model}': {error}") from None


def _published_model(settings: WhisperSettings) -> Seq2SeqModel:
    name = settings.model
    if (kind := transformers.AutoConfig.from_pretrained(name).model_type) != "whisper":
        raise ValueError(f"it is a {kind} model, not a Whisper")
    published = transformers.WhisperForConditionalGeneration.from_pretrained(
        name, dtype=torch.float32
    )
    if not getattr(published.generation_config, "is_multilingual", True):
        raise ValueError("it knows only English")
    whole = transformers.AutoTokenizer.from_pretrained(name)
    ids = whole.get_vocab()
    if missing := [token for token in (END, *PROMPT) if token not in ids]:
        raise ValueError(f"it has no tokenizer with the token {missing[0]}")

    pieces = json.loads(whole.backend_tokenizer.to_str())["model"]
    kept = sorted(pieces["vocab"].keys() - whole.get_added_vocab().keys(), key=ids.__getitem__)
    if settings.fine_tune:
        kept = _for_arabic(kept)
    else:
        suppressed = set(published.generation_config.suppress_tokens or ())
        kept = [token for token in kept if ids[token] not in suppressed]

    encoder = WhisperEncoder.of(published.model.encoder)
    shape = {key: getattr(published.config, key) for key in _DECODER_SHAPE}
    tokenizer = _tokenizer(kept, pieces["merges"])
    model = Seq2SeqModel(tokenizer, encoder.config, shape, settings.fine_tune, settings.beam)
    model.encoder.load_state_dict(encoder.state_dict())
    weights, rows = published.model.decoder.state_dict(), [ids[t] for t in (*kept, END, *PROMPT)]
    weights["embed_tokens.weight"] = weights["embed_tokens.weight"][rows]
    model.decoder.get_decoder().load_state_dict(weights)
    return model


def _for_arabic(tokens: Iterable[str]) -> list[str]:
    """Arabic is spelt as before, and anything else byte by byte. The other tokens, nearly all,
    would only cost time at every step."""
    as_bytes = pre_tokenizers.ByteLevel(use_regex=False)
    [(arabic, _)] = as_bytes.pre_tokenize_str(" " + LETTERS + MARK_SIGNS + DAGGER)
    return [token for token in tokens if len(token) == 1 or not token.strip(arabic)]


def _tokenizer(tokens: Iterable[str], merges: Iterable[list[str]]) -> Tokenizer:
    ids = {token: number for number, token in enumerate(tokens)}
    possible = [(a, b) for a, b in merges if a in ids and b in ids and a + b in ids]
    tokenizer = Tokenizer(models.BPE(ids, possible))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)  # as Whisper writes
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer
