"""A transcript vowelled from its audio and its text, with how far each word can be trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nutq.diacritizer.fusion import FusionWeights, WordEvidence
from nutq.graphs.alignment import AlignedWord, align_words, mark_posteriors
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.units import Units
from nutq.text import split_marks, strip_daggers

_TEXT_IS_SURE = 0.9
_STRETCH_FRAMES = 1500


class ReviewedWord(NamedTuple):
    form: str
    confidence: float  # the probability that all its marks are right
    overruled: bool = False  # the text model was sure of another mark


def from_text(evidence: Sequence[WordEvidence], weights: FusionWeights) -> list[ReviewedWord]:
    forms = [strip_daggers(word.likeliest(weights)) for word in evidence]
    return [
        ReviewedWord(form, float(_of_its_marks(_text_probs(word), form).prod()))
        for word, form in zip(evidence, forms, strict=True)
    ]


def from_audio_and_text(
    evidence: Sequence[WordEvidence],
    log_probs: np.ndarray,
    units: Units,
    weights: FusionWeights,
    most_shortfall: float,
) -> list[ReviewedWord] | None:
    """None if the audio does not say these words: if their best path falls short of the audio's own
    by more than `most_shortfall` nats a letter."""
    given = [word.weighed(weights) for word in evidence]
    alignment, letters = align_words(given, units, log_probs), sum(len(w.letters) for w in given)
    if alignment is None or log_probs.max(1).sum() - alignment.acoustic > most_shortfall * letters:
        return None
    reviewed = []
    posteriors = _posteriors_by_stretch(given, alignment.words, units, log_probs)
    for word, aligned, marks in zip(evidence, alignment.words, posteriors, strict=True):
        form, by_text = strip_daggers(aligned.form), _text_probs(word)
        confidence = _of_its_marks(marks[: len(by_text)], form).prod()
        overruled = (by_text.max(1) >= _TEXT_IS_SURE) & (_of_its_marks(by_text, form) < 0.5)
        reviewed.append(ReviewedWord(form, min(1.0, float(confidence)), bool(overruled.any())))
    return reviewed


def _posteriors_by_stretch(
    given: Sequence[GivenWord], aligned: Sequence[AlignedWord], units: Units, log_probs: np.ndarray
) -> Iterator[np.ndarray]:
    """The sum over all paths keeps frames times states, which is gigabytes for a few minutes."""
    start = 0
    for _, run in groupby(range(len(given)), lambda i: aligned[i].start // _STRETCH_FRAMES):
        own = list(run)
        end = aligned[own[-1] + 1].start if own[-1] + 1 < len(given) else len(log_probs)
        yield from mark_posteriors([given[i] for i in own], units, log_probs[start:end])
        start = end


def _text_probs(word: WordEvidence) -> np.ndarray:
    """Among the classes that the word's own marks allow."""
    probs: np.ndarray = np.exp(word.marks - word.marks.max(1, keepdims=True))
    return probs / probs.sum(1, keepdims=True)


def _of_its_marks(probs: np.ndarray, form: str) -> np.ndarray:
    """A word that is not Arabic has no rows, and so no marks to doubt."""
    return probs[np.arange(len(probs)), list(split_marks(form)[1][: len(probs)])]
