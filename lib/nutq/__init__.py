"""nutq: Arabic speech recognition and diacritization, with the vowels kept."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from nutq.recognizer.recognizer import Recognizer

__version__ = "0.1.0"


def load(folder: str | PathLike[str]) -> Recognizer:
    """Open an exported model folder."""
    from nutq.recognizer.recognizer import Recognizer  # here, so that scoring never loads torch

    return Recognizer(folder)
