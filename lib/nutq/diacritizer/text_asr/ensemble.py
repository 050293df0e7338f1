"""The whole system, as it is stored and used: the runs' vote, then the post-processing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import torch
from torch import nn

from nutq.diacritizer.result import Diacritized, likeliest
from nutq.diacritizer.text_asr.endings import with_sukun
from nutq.diacritizer.text_asr.model import TextAsrModel
from nutq.settings.text_asr import AsrSource
from nutq.text import is_arabic, join_marks, normalize, split_marks, strip_marks
from nutq.text_model.encoding import ALLOWED, FIRST_LETTER, SYMBOL, allows, encode
from nutq.training.weights import StoredModel

TextScorer = Callable[[Sequence[str]], Sequence[np.ndarray]]  # as TextModel.mark_log_probs


class TextAsrDiacritizer(StoredModel):
    def __init__(
        self,
        runs: Sequence[Mapping[str, Any]],
        source: AsrSource,
        sukun_speakers: Sequence[str] = (),
    ) -> None:
        """`runs` holds the config of each network, and `source` says whose text they learnt."""
        super().__init__({"runs": runs, "source": source, "sukun_speakers": sukun_speakers})
        self.source, self.sukun_speakers = source, frozenset(sukun_speakers)
        self.runs = nn.ModuleList(TextAsrModel(**config) for config in runs)

    @classmethod
    def of(
        cls, runs: Sequence[TextAsrModel], source: AsrSource, sukun_speakers: Sequence[str] = ()
    ) -> TextAsrDiacritizer:
        system = cls([run.config for run in runs], source, sukun_speakers)
        system.runs = nn.ModuleList(runs)
        return system.eval()

    def diacritize(
        self,
        text: str,
        heard: str,
        speaker: str | None = None,
        *,
        text_model: TextScorer | None = None,
    ) -> Diacritized:
        """A text with its own marks kept, and the confidence of the run that won each letter.
        `heard` is a recognizer's text, as it came. Runs that started from a text model need it."""
        sentence = normalize(text)
        runs, text_scores = cast(Sequence[TextAsrModel], self.runs), None
        if runs[0].config["has_prior"]:
            if text_model is None:
                raise ValueError("these runs need the text model that they were trained with")
            [text_scores] = text_model([strip_marks(sentence)])
        heard = normalize(heard)
        scores = [run.mark_log_probs(sentence, heard, text_scores) for run in runs]
        forms = post_process(sentence, vote(sentence, scores), speaker in self.sukun_speakers)
        marks = [mark for form in filter(is_arabic, forms) for mark in split_marks(form)[1]]
        return Diacritized.of(text, likeliest(_surest(sentence, scores), np.array(marks, int)))


def vote(sentence: str, log_probs: Sequence[np.ndarray]) -> list[str]:
    """Forms from each run's (Arabic letters, 15). At each letter the run that is most confident
    wins, among the classes that the sentence's marks allow."""
    classes = iter(_surest(sentence, log_probs).argmax(1).tolist())
    return [
        join_marks(bare, [next(classes) for _ in bare]) if is_arabic(word) else word
        for word, bare in zip(sentence.split(), strip_marks(sentence).split(), strict=True)
    ]


def _surest(sentence: str, log_probs: Sequence[np.ndarray]) -> np.ndarray:
    text = encode(sentence)
    allowed = allows(text[text[:, SYMBOL] >= FIRST_LETTER, ALLOWED])
    scores = torch.from_numpy(np.stack(log_probs)).masked_fill(~allowed, -torch.inf)
    return scores.softmax(2).amax(0).numpy()


def post_process(sentence: str, forms: Sequence[str], drops_endings: bool) -> list[str]:
    """Speaker-adaptive sukun, then the guard: a word whose letters changed goes back as it came."""
    words = sentence.split()
    if drops_endings:
        forms = list(map(with_sukun, forms, words))
    return [
        form if strip_marks(form) == strip_marks(word) else word
        for form, word in zip(forms, words, strict=True)
    ]
