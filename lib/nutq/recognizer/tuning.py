"""Choosing a model's weights on dev."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from nutq.acoustic.posteriors import Posteriors
from nutq.diacritizer.fusion import FusionWeights
from nutq.progress import notify, progress
from nutq.recognizer.folder import Tuning
from nutq.recognizer.recognizer import Recognizer
from nutq.recognizer.systems import why_left_out
from nutq.score import score_asr, score_diacritics
from nutq.settings.search import Weights
from nutq.text import infer_vowelling, normalize, strip_marks

Tuned = TypeVar("Tuned", Weights, FusionWeights)
Heard = tuple[str, Posteriors]  # a transcript and its audio

_SEARCH_GRID = {
    "lm": (0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2),
    "word": (-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0),
    "pronunciation": (0.0, 0.3, 0.6, 1.0),
}
_LEXICON_GRID = {"lexicon": (0.0, 0.15, 0.3, 0.5, 0.75, 1.0, 1.5)}
_FUSION_GRID = {"text": (0.25, 0.5, 0.75, 1.0, 1.4, 2.0), **_LEXICON_GRID}


def tune(recognizer: Recognizer, dev: Sequence[Heard]) -> Tuning:
    """Weights that dev cannot judge, such as those for marks when it has none, stay as they are."""
    model = recognizer.model
    # Lattices are pruned under the weights, so they are made again once those are near their best.
    for _ in range(2):
        weights = _tune_search(recognizer, dev)
        model.tuning = replace(model.tuning, search=replace(model.tuning.search, weights=weights))
    vowelled = [(normalize(text), heard) for text, heard in dev if strip_marks(text) != text]
    if not vowelled or why_left_out(model, "diacritics", "default"):
        return model.tuning
    return _tune_fusion(recognizer, vowelled)


def descend(
    start: Tuned, grid: Mapping[str, Sequence[float]], error: Callable[[Tuned], float]
) -> Tuned:
    """Change one weight at a time until no change lowers the error."""
    error, best, before = cache(error), start, None
    while best != before:
        before = best
        for name, values in grid.items():
            best = min([best, *(replace(best, **{name: value}) for value in values)], key=error)
    notify(f"dev: {error(best):.2f} with {best}")
    return best


def _tune_search(recognizer: Recognizer, dev: Sequence[Heard]) -> Weights:
    references = [text for text, _ in dev]
    lattices = [recognizer.lattice(heard) for _, heard in progress(dev, "decoding dev")]

    def lexical_wer(weights: Weights) -> float:
        hypotheses = [lattice.best_path(weights).text for lattice in lattices]
        return score_asr(references, hypotheses).pooled()["wer_lexical"] or 0.0

    return descend(recognizer.model.tuning.search.weights, _SEARCH_GRID, lexical_wer)


def _tune_fusion(recognizer: Recognizer, dev: Sequence[Heard]) -> Tuning:
    references = [text for text, _ in dev]
    evidence = recognizer.evidence([strip_marks(text) for text in references])
    rate = "der.incl_wce" if infer_vowelling(references) == "full" else "der.excl_wce"

    def der(hypotheses: Sequence[Sequence[str]]) -> float:
        return score_diacritics(references, list(map(" ".join, hypotheses))).pooled()[rate] or 0.0

    def der_without_audio(weights: FusionWeights) -> float:
        return der([[word.likeliest(weights) for word in words] for words in evidence])

    def der_with_audio(weights: FusionWeights) -> float:
        pairs = zip(evidence, dev, strict=True)
        fused = [recognizer.fuse(words, heard, weights) or [] for words, (_, heard) in pairs]
        return der([[word.text for word in words] for words in fused])

    tuning = recognizer.model.tuning
    tuning = replace(
        tuning, without_audio=descend(tuning.without_audio, _LEXICON_GRID, der_without_audio)
    )
    if recognizer.model.units.writes_marks:
        tuning = replace(
            tuning, with_audio=descend(tuning.with_audio, _FUSION_GRID, der_with_audio)
        )
    return tuning
