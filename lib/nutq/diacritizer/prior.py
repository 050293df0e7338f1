"""What the text says of a bare transcript's marks, as a prior for training the acoustic model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from nutq.diacritizer.fusion import FusionWeights, WordEvidence, gather_evidence
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import CharacterUnits, Units
from nutq.settings.acoustic import PriorSettings
from nutq.text_model.model import TextModel


@dataclass(frozen=True)
class TextPrior:
    """Each word's weights sum to one, so that no vowelling gains by having fewer marks. They are
    tempered and floored, or the acoustic model would only learn to echo the text."""

    text_model: TextModel
    lexicon: Mapping[str, Sequence[Form]] | None  # for units that must be offered whole forms
    settings: PriorSettings

    @classmethod
    def load(
        cls, text_model: Path, lexicon: Path, units: Units, settings: PriorSettings
    ) -> TextPrior:
        forms = None if isinstance(units, CharacterUnits) else Lexicon.read(lexicon / "lexicon.tsv")
        return cls(TextModel.load(text_model).cpu(), forms, settings)  # where the loaders run

    def __call__(self, sentence: str) -> list[GivenWord]:
        [log_probs] = self.text_model.mark_log_probs([sentence])
        return list(map(self._weighed, gather_evidence(sentence, log_probs, self.lexicon or {})))

    def _weighed(self, word: WordEvidence) -> GivenWord:
        if not len(word.marks):
            return GivenWord(word.letters, forms={word.letters: 0.0})
        if self.lexicon is None:
            marks = self._softened(word.marks)
            # A bare letter is what CTC finds easiest, so it gets no help from the softening.
            marks[:, 0] = log_softmax(word.marks, axis=1)[:, 0]
            return GivenWord(word.letters, log_softmax(marks, axis=1))
        forms = word.weighed(FusionWeights()).forms
        weights = log_softmax(self._softened(np.array(list(forms.values()))))
        return GivenWord(word.letters, forms=dict(zip(forms, weights.tolist(), strict=True)))

    def _softened(self, scores: np.ndarray) -> np.ndarray:
        """What the transcript's own marks rule out stays so."""
        tempered = np.exp(log_softmax(scores, axis=-1)) ** self.settings.exponent
        floored = np.maximum(tempered, max(self.settings.floor, float(np.finfo(np.float32).tiny)))
        return np.where(scores > -np.inf, np.log(floored), -np.inf)
