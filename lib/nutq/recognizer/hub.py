"""Finding a model: a folder, or a repository on the Hugging Face hub."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path

from nutq.errors import UserError
from nutq.progress import notify
from nutq.recognizer.card import read_notice
from nutq.recognizer.recognizer import Recognizer

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_MODEL_FILES = ["*.json", "*.safetensors", "*.npy", "*.tsv", "*.txt", "*.md"]  # so no pickles


def open_model(model: str | PathLike[str], text_model: str | PathLike[str] | None) -> Recognizer:
    folder = locate(model)
    if _is_checkpoint(folder):
        from nutq.recognizer.published import PublishedRecognizer

        name = str(folder if Path(model).expanduser().exists() else model)
        return PublishedRecognizer(name, _opened(locate(text_model)) if text_model else None)
    recognizer = _opened(folder)
    if text_model:
        raise UserError(f"{model}: a text model is only for a public checkpoint; this has its own")
    return recognizer


def locate(model: str | PathLike[str]) -> Path:
    """A path that exists always wins. What begins with a folder that exists is taken for a
    mistyped path, and the hub is not asked."""
    path = Path(model).expanduser()
    if path.exists():
        return path
    if not isinstance(model, str) or not _HUB_NAME.fullmatch(model) or path.parent.exists():
        raise UserError(f"{model}: there is no such model folder")

    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            folder = Path(snapshot_download(model, allow_patterns=["model.json", "config.json"]))
        if (folder / "model.json").is_file():
            snapshot_download(model, allow_patterns=_MODEL_FILES)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{model}: there is no such folder, and the Hugging Face hub gave no such model "
            f"({reason})"
        ) from None
    return folder


def _is_checkpoint(folder: Path) -> bool:
    return (folder / "config.json").is_file() and not (folder / "model.json").is_file()


def _opened(folder: Path) -> Recognizer:
    recognizer = Recognizer(folder)
    if notice := read_notice(folder):
        notify(notice)
    return recognizer
