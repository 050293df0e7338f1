"""What the text says of each word's vowelling, as weights that the search adds to the audio."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log1p

import numpy as np

from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Form
from nutq.text import join_marks, split_marks
from nutq.text_model.model import constrained_by_word

_ENDINGS = 4  # offered for each word to units that cannot choose letter by letter


@dataclass(frozen=True)
class FusionWeights:
    """Against an acoustic weight of 1."""

    text: float = 1.0  # of the text model's log probabilities
    lexicon: float = 1.0  # of log(1 + a form's count)


@dataclass(frozen=True)
class WordEvidence:
    letters: str
    marks: np.ndarray  # (letters, 15) from the text model; no rows if the word is not Arabic
    forms: dict[str, tuple[float, float]]  # each whole form's text model and lexicon scores

    def weighed(self, weights: FusionWeights) -> GivenWord:
        if not len(self.marks):
            return GivenWord(self.letters)
        marks = np.multiply(self.marks, weights.text, self.marks.copy(), where=self.marks > -np.inf)
        return GivenWord(self.letters, marks, self._form_weights(weights))

    def likeliest(self, weights: FusionWeights) -> str:
        """The choice without audio."""
        forms = self._form_weights(weights)
        return max(forms, key=forms.__getitem__, default=self.letters)

    def _form_weights(self, weights: FusionWeights) -> dict[str, float]:
        return {
            form: weights.text * text + weights.lexicon * lexicon
            for form, (text, lexicon) in self.forms.items()
        }


def gather_evidence(
    sentence: str, log_probs: np.ndarray, lexicon: Mapping[str, Sequence[Form]]
) -> list[WordEvidence]:
    """For each word of a normalized sentence, given the text model's (Arabic letters, 15)."""
    evidence = []
    for word, marks in zip(sentence.split(), constrained_by_word(sentence, log_probs), strict=True):
        letters = split_marks(word)[0]
        counts = dict.fromkeys(_guesses(letters, marks), 0.0)
        counts |= {form.spelling: form.count for form in lexicon.get(letters, ()) if len(marks)}
        forms = {}
        for form, count in counts.items():
            score = float(marks[np.arange(len(marks)), split_marks(form)[1]].sum())
            if score > -np.inf:
                forms[form] = score, log1p(count)
        evidence.append(WordEvidence(letters, marks, forms))
    return evidence


def _guesses(letters: str, marks: np.ndarray) -> list[str]:
    """The text model's best vowelling, with each of its likeliest endings."""
    if not len(marks):
        return []
    stem = marks[:-1].argmax(1).tolist()
    return [join_marks(letters, [*stem, ending]) for ending in (-marks[-1]).argsort()[:_ENDINGS]]
