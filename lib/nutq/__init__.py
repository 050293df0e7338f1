"""nutq: Arabic speech recognition and diacritization, with the vowels kept."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nutq.errors import UserError

if TYPE_CHECKING:
    from os import PathLike

    from nutq.recognizer.arrays import mono_samples
    from nutq.recognizer.recognizer import Recognizer
    from nutq.recognizer.transcript import RecognizedWord, Segment, Transcript

__version__ = "0.1.0"
__all__ = [
    "RecognizedWord",
    "Recognizer",
    "Segment",
    "Transcript",
    "UserError",
    "load",
    "mono_samples",
]

# Imported when they are first used, so that scoring never loads torch.
_MODULES = {
    "Recognizer": "recognizer",
    "mono_samples": "arrays",
    **dict.fromkeys(["RecognizedWord", "Segment", "Transcript"], "transcript"),
}


def load(model: str | PathLike[str], text_model: str | PathLike[str] | None = None) -> Recognizer:
    """Open a model folder, or a public CTC or Whisper checkpoint, by its path or its name on the
    Hugging Face hub. The model folder `text_model` vowels a checkpoint's words."""
    from nutq.recognizer.hub import open_model

    return open_model(model, text_model)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'nutq' has no attribute '{name}'")
    return getattr(import_module(f"nutq.recognizer.{_MODULES[name]}"), name)
