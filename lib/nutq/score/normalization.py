"""The spelling differences that a lexical score may be told to forgive."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from nutq.errors import UserError
from nutq.score.alignment import Texts
from nutq.score.glm import GlobalMap
from nutq.text import normalize, strip_marks

_ALIFS = dict.fromkeys("أإآ", "ا")
FOLDS = {
    "hamza": _ALIFS | {"ة": "ه", "ى": "ي"},
    "speech-ner": _ALIFS | {"ؤ": "و", "ئ": "ي", "ء": ""},
}


def load_normalization(name: str, buckwalter: bool = False) -> Callable[[Texts], Texts] | None:
    """`none`, a name in FOLDS, or the path of a GLM file, which may be in Buckwalter."""
    if name == "none":
        return None
    if name in FOLDS:
        return lambda written: written.rewritten(lambda text: fold(text, FOLDS[name]))
    if not Path(name).exists():
        raise UserError(
            f"normalization '{name}' is neither a GLM file nor one of none, {', '.join(FOLDS)}"
        )
    return GlobalMap(Path(name), buckwalter).apply


def fold_for_entities(text: str) -> str:
    return fold(text, FOLDS["speech-ner"])


def fold(text: str, letters: dict[str, str]) -> str:
    text = strip_marks(normalize(text))
    for letter, replacement in letters.items():
        text = text.replace(letter, replacement)
    return " ".join(text.split())
