import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of real speech and text, which is not part of the project."""
    folder = Path(os.environ.get("NUTQ_DATA", ROOT.parent / "shared"))
    if not (folder / "text").is_dir():
        pytest.skip(f"no data in {folder}; set NUTQ_DATA")
    return folder


@pytest.fixture(scope="session")
def tiny_whisper(tmp_path_factory):
    """A random Whisper checkpoint, small enough to train in seconds."""
    import torch
    from transformers import WhisperConfig, WhisperModel

    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 64))
    }
    tokens = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "decoder_start")}
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("whisper")
    WhisperModel(WhisperConfig(d_model=32, vocab_size=8, **sizes, **tokens)).save_pretrained(folder)
    return folder
