"""Training the text+ASR model: first on text with simulated errors, then on real ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import torch

from nutq.diacritizer.simulation import ErrorModel
from nutq.diacritizer.text_asr import encode_heard
from nutq.text import strip_marks
from nutq.text_model.encoding import SYMBOL, mark_loss, padded
from nutq.text_model.sentences import Sentence
from nutq.text_model.task import MarkTask
from nutq.training.task import Batch


def is_consistent(transcript: str, heard: str, threshold: float) -> bool:
    """The paper's consistency filter, on the bare letters without spaces."""
    said, recognized = (strip_marks(text).replace(" ", "") for text in (transcript, heard))
    return SequenceMatcher(None, said, recognized, autojunk=False).ratio() >= threshold


@dataclass
class TextAsrTask(MarkTask):
    errors: ErrorModel

    def collate(self, examples: Sequence[Sentence], augment: bool) -> Batch:
        heard = [
            encode_heard(s.text, self.errors.garbled(s.text) if s.heard is None else s.heard)
            for s in examples
        ]
        return {**super().collate(examples, augment), "heard": padded(heard)}

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        return mark_loss(self.model(batch["text"][..., SYMBOL], batch["heard"]), batch["text"])
