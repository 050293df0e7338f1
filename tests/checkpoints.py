"""Tiny random checkpoints, laid out as published ones are. Load this with runpy.run_path."""

import json
from pathlib import Path

import torch
import transformers

from nutq.text.script import FOREIGN_LETTERS, LETTERS, MARK_SIGNS

_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
_CONVOLUTIONS = {"conv_dim": [8] * 7, "num_conv_pos_embeddings": 4}


def make_checkpoint(folder, architecture, normalize=True, **options):
    """A model of this class of transformers, with its feature extractor."""
    kind = getattr(transformers, architecture)
    if architecture.startswith("Wav2Vec2Bert"):
        extractor = transformers.SeamlessM4TFeatureExtractor()
    else:
        extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=normalize)
        options |= {**_CONVOLUTIONS, "num_conv_pos_embedding_groups": 2}
    torch.manual_seed(0)
    model = kind(kind.config_class(**_SIZES, intermediate_size=32, **options))
    with torch.no_grad():
        for weights in model.parameters():  # as initialized, the layers would hardly matter
            weights += 0.1 * torch.randn_like(weights)
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return Path(folder)


def make_published_ctc(folder, marks=True, architecture="Wav2Vec2ForCTC", lacking="", **options):
    """An Arabic recognizer. Its blank and delimiter are not first, and two tokens are added."""
    letters = [letter for letter in LETTERS if letter not in FOREIGN_LETTERS + lacking]
    tokens = ["-", *letters[:9], "|", *letters[9:], "ـ", *MARK_SIGNS * marks, "[UNK]", "[PAD]"]
    vocabulary = Path(folder, "vocab.json")
    vocabulary.parent.mkdir(parents=True, exist_ok=True)
    vocabulary.write_text(json.dumps({token: row for row, token in enumerate(tokens)}))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(vocabulary, unk_token="[UNK]", pad_token="[PAD]")
    tokenizer.save_pretrained(folder)
    outputs = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    return make_checkpoint(folder, architecture, **outputs, **options)
