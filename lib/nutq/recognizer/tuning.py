"""Choosing a model's weights on dev."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from nutq.acoustic.posteriors import Posteriors
from nutq.diacritizer.fusion import FusionWeights
from nutq.progress import notify
from nutq.recognizer.folder import Tuning
from nutq.recognizer.recognizer import Recognizer
from nutq.recognizer.search_tuning import bare_words, tune_calibration, tune_weights
from nutq.recognizer.systems import why_left_out
from nutq.score import score_diacritics
from nutq.search.lattice import Lattice
from nutq.search.rescoring import rescore_all
from nutq.search.threads import in_threads
from nutq.text import infer_vowelling, normalize, strip_marks

Heard = tuple[str, Posteriors]  # a transcript and its audio

_LEXICON_GRID = {"lexicon": (0.0, 0.15, 0.3, 0.5, 0.75, 1.0, 1.5)}
_FUSION_GRID = {"text": (0.25, 0.5, 0.75, 1.0, 1.4, 2.0), **_LEXICON_GRID}
_LEAST_GAIN = 0.02  # of the error; a smaller one is taken for noise


def tune(recognizer: Recognizer, dev: Sequence[Heard], first_pass: Sequence[Lattice]) -> Tuning:
    """Weights that dev cannot judge, such as those for marks when it has none, stay as they are."""
    model, said = recognizer.model, [bare_words(text) for text, _ in dev]
    lattices = rescore_all(first_pass, model.lm, model.tuning.search)
    weights = tune_weights(lattices, said, model.tuning.search.weights)
    calibration = tune_calibration(lattices, said, weights)
    notify(f"dev: {weights}, {calibration}")
    model.tuning = replace(model.tuning, weights=weights, calibration=calibration)
    vowelled = [(normalize(text), heard) for text, heard in dev if strip_marks(text) != text]
    if not vowelled or why_left_out(model, "diacritics", "default"):
        return model.tuning
    return _tune_fusion(recognizer, vowelled)


def descend(
    start: FusionWeights,
    grid: Mapping[str, Sequence[float]],
    error: Callable[[FusionWeights], float],
) -> FusionWeights:
    """Change one weight at a time until no change clearly lowers the error."""
    error, best, before = cache(error), start, None
    while best != before:
        before = best
        for name, values in grid.items():
            rival = min((replace(best, **{name: value}) for value in values), key=error)
            if error(rival) < (1 - _LEAST_GAIN) * error(best):
                best = rival
    notify(f"dev: {error(best):.2f} with {best}")
    return best


def _tune_fusion(recognizer: Recognizer, dev: Sequence[Heard]) -> Tuning:
    references = [text for text, _ in dev]
    evidence = recognizer.evidence([strip_marks(text) for text in references])
    rate = "der.incl_wce" if infer_vowelling(references) == "full" else "der.excl_wce"

    def der(hypotheses: Sequence[Sequence[str]]) -> float:
        return score_diacritics(references, list(map(" ".join, hypotheses))).pooled()[rate] or 0.0

    def der_without_audio(weights: FusionWeights) -> float:
        return der([[word.likeliest(weights) for word in words] for words in evidence])

    def der_with_audio(weights: FusionWeights) -> float:
        fused = in_threads(
            lambda i: recognizer.fuse(evidence[i], dev[i][1], weights) or [], range(len(dev))
        )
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
