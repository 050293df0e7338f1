"""What the text says of a bare transcript's marks, as a prior for training the acoustic model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, softmax

from nutq.diacritizer.evidence import WordEvidence, gather_evidence
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import CharacterUnits, Units
from nutq.settings.acoustic import PriorSettings
from nutq.text import MARKS
from nutq.text_model.model import TextModel

_SAMPLE = 300  # sentences, which show how common each mark is
_RAREST = 0.01  # a rarer mark is raised no more than one of this share


class TextPrior:
    """Each word's weights sum to one, so that no vowelling gains by having fewer marks. They are
    tempered and floored, or the acoustic model would only learn to echo the text.

    Each is also divided by its mark's usual weight. The acoustic model's posteriors already favour
    common marks, and with that counted twice, it loses tanwin and shadda altogether."""

    def __init__(
        self,
        text_model: TextModel,
        lexicon: Mapping[str, Sequence[Form]] | None,  # for units that must be offered whole forms
        settings: PriorSettings,
        sentences: Sequence[str],
    ) -> None:
        self.text_model, self.lexicon, self.settings = text_model, lexicon, settings
        sample = text_model.mark_log_probs(sentences[:: 1 + len(sentences) // _SAMPLE])
        even = np.full((1, len(MARKS)), 1 / len(MARKS))  # in case it has no Arabic word
        shares = [softmax(self._tempered(marks), axis=1) for marks in sample if len(marks)]
        usual = np.concatenate([*shares, even]).mean(0)
        self._usual = np.log(np.maximum(usual, _RAREST))

    @classmethod
    def load(
        cls,
        text_model: Path,
        lexicon: Path,
        units: Units,
        settings: PriorSettings,
        sentences: Sequence[str],
    ) -> TextPrior:
        forms = None if isinstance(units, CharacterUnits) else Lexicon.read(lexicon / "lexicon.tsv")
        if (model := TextModel.load(text_model)).network:
            model.network.cpu()  # where the loaders run
        return cls(model, forms, settings, sentences)

    def __call__(self, sentence: str) -> list[GivenWord]:
        [reading] = self.text_model.read([sentence])
        return list(map(self._weighed, gather_evidence(sentence, reading, self.lexicon or {})))

    def _weighed(self, word: WordEvidence) -> GivenWord:
        if not len(word.marks):
            return GivenWord(word.letters, forms={word.letters: 0.0})
        if self.lexicon is None:
            weights = log_softmax(self._tempered(word.marks) - self._usual, axis=1)
            weights[:, 1:] = self._floored(weights[:, 1:])
            return GivenWord(word.letters, log_softmax(weights, axis=1))
        scores = word.form_scores(word.marks) + np.log1p(list(word.forms.values()))
        weights = log_softmax(self._floored(log_softmax(self.settings.exponent * scores)))
        return GivenWord(word.letters, forms=dict(zip(word.forms, weights.tolist(), strict=True)))

    def _tempered(self, marks: np.ndarray) -> np.ndarray:
        """A bare letter is what CTC finds easiest, so it gets no help from this or the floor."""
        tempered: np.ndarray = log_softmax(marks, axis=1)
        marked = tempered[:, 1:]
        marked[marked > -np.inf] *= self.settings.exponent
        return tempered

    def _floored(self, weights: np.ndarray) -> np.ndarray:
        """What the transcript's own marks rule out stays so."""
        floor = np.log(self.settings.floor) if self.settings.floor else -np.inf
        return np.where(weights > -np.inf, np.maximum(weights, floor), -np.inf)
