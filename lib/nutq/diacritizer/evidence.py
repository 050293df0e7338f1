"""What the text and the audio each say of a sentence's marks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nutq.graphs.alignment import AlignedWord, align_words, mark_posteriors
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Form
from nutq.lexicon.units import CharacterUnits, Units
from nutq.text import is_arabic, join_marks, split_marks
from nutq.text_model.model import Reading

_ENDINGS = 4  # offered for each word, besides the lexicon's forms
_GUIDANCE, _LEAST_GUIDED = 0.3, -3.0  # the text only steadies the alignment, and hides no rival
LEAST_LOG_PROB = -12.0


@dataclass(frozen=True)
class WordEvidence:
    letters: str
    marks: np.ndarray  # (letters, 15) from the text model, -inf where its own marks forbid a class
    ngram: np.ndarray  # (letters, the columns of the n-grams' evidence)
    forms: dict[str, float]  # whole forms that are allowed, with their counts in the lexicon

    @cached_property
    def form_marks(self) -> np.ndarray:
        """(forms, letters)"""
        classes = [split_marks(form)[1] for form in self.forms]
        return np.array(classes, int).reshape(len(classes), len(self.marks))

    def form_scores(self, marks: np.ndarray) -> np.ndarray:
        scores: np.ndarray = marks[np.arange(len(marks)), self.form_marks].sum(1)
        return scores

    def without_text(self) -> WordEvidence:
        allowed = self.marks > -np.inf
        even = np.where(allowed, -np.log(allowed.sum(1, keepdims=True)), -np.inf)
        return replace(self, marks=even.astype(np.float32))


class Hearing(NamedTuple):
    log_probs: np.ndarray  # (Arabic letters, 15), from the audio alone
    words: list[AlignedWord]
    misfit: float  # nats a letter by which these words fall short of the audio's own best path


def gather_evidence(
    sentence: str, reading: Reading, lexicon: Mapping[str, Sequence[Form]]
) -> list[WordEvidence]:
    """For each word of a normalized sentence. One that is not Arabic has no rows and no forms."""
    evidence, end = [], 0
    for word in sentence.split():
        letters = split_marks(word)[0]
        own = slice(end, end := end + len(letters) * is_arabic(word))
        marks, ngram = reading.log_probs[own], reading.evidence[own]
        counts = dict.fromkeys(_guesses(letters, marks), 0.0)
        counts |= {form.spelling: form.count for form in lexicon.get(letters, ()) if len(marks)}
        possible = WordEvidence(letters, marks, ngram, counts).form_scores(marks) > -np.inf
        forms = {form: n for (form, n), fits in zip(counts.items(), possible, strict=True) if fits}
        evidence.append(WordEvidence(letters, marks, ngram, forms))
    return evidence


def hear(evidence: Sequence[WordEvidence], units: Units, log_probs: np.ndarray) -> Hearing | None:
    """Forward-backward over every vowelling. None if the words cannot fit the frames."""
    by_letter = isinstance(units, CharacterUnits)
    given, priors = zip(*(_offer(word, by_letter) for word in evidence), strict=True)
    if (alignment := align_words(given, units, log_probs)) is None:
        return None
    posteriors = mark_posteriors(given, units, log_probs)
    posteriors = [own[: len(prior)] for own, prior in zip(posteriors, priors, strict=True)]
    prior = np.concatenate(priors)
    heard = np.divide(
        np.concatenate(posteriors) + 1e-30, prior, np.zeros(prior.shape), where=prior > 0
    )
    shares = heard / heard.sum(1, keepdims=True)
    misfit = (log_probs.max(1).sum() - alignment.acoustic) / max(1, len(heard))
    return Hearing(np.log(shares + np.exp(LEAST_LOG_PROB)), alignment.words, float(misfit))


def _offer(word: WordEvidence, by_letter: bool) -> tuple[GivenWord, np.ndarray]:
    """The word for the search, and the prior that this gives each letter's classes."""
    if not len(word.marks):
        return GivenWord(word.letters), word.marks
    if by_letter:
        weights = np.maximum(_GUIDANCE * word.marks, _LEAST_GUIDED)
        weights[word.marks == -np.inf] = -np.inf
        return GivenWord(word.letters, weights), np.exp(weights)
    weights = np.maximum(_GUIDANCE * word.form_scores(word.marks), _LEAST_GUIDED)
    prior = np.zeros(word.marks.shape)
    np.add.at(prior, (np.arange(len(prior)), word.form_marks), np.exp(weights)[:, None])
    return GivenWord(
        word.letters, forms=dict(zip(word.forms, weights.tolist(), strict=True))
    ), prior


def _guesses(letters: str, marks: np.ndarray) -> list[str]:
    """The text model's best vowelling, with each of its likeliest endings."""
    if not len(marks):
        return []
    stem = marks[:-1].argmax(1).tolist()
    return [join_marks(letters, [*stem, ending]) for ending in (-marks[-1]).argsort()[:_ENDINGS]]
