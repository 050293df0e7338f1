"""A random Whisper checkpoint with a tokenizer, small enough to train in seconds."""

import json

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import WhisperConfig, WhisperForConditionalGeneration, WhisperTokenizer

NAMES = ("endoftext", "startoftranscript", "en", "ar", "translate", "transcribe", "notimestamps")
TEXT = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652"


def make_whisper_with_tokenizer(folder):
    """The tokenizer is byte-level, with a token for each letter and mark and a few English ones."""
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator([*TEXT, "the subtitles"], min_frequency=1, show_progress=False)
    pieces = json.loads(learner.to_str())["model"]
    tokenizer = WhisperTokenizer(pieces["vocab"], [tuple(pair) for pair in pieces["merges"]])
    special = [f"<|{name}|>" for name in NAMES]
    tokenizer.add_tokens(special, special_tokens=True)
    end, start = tokenizer.convert_tokens_to_ids(special[:2])
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 64))
    }
    config = WhisperConfig(
        d_model=32,
        vocab_size=len(tokenizer),
        decoder_start_token_id=start,
        begin_suppress_tokens=None,
        **{f"{name}_token_id": end for name in ("pad", "bos", "eos")},
        **sizes,
    )
    torch.manual_seed(0)
    WhisperForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
