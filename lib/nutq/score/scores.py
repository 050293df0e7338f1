"""What every scorer returns: counts per utterance, from which any pooled rate follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nutq.score.alignment import Ints, Texts


@dataclass(frozen=True)
class Rate:
    """A numerator and a denominator for each utterance."""

    counts: Ints
    totals: Ints
    involves_marks: bool = True


@dataclass(frozen=True)
class Scores:
    """One system's scores on one set. A dot in a rate's name nests it in `as_dict`."""

    rates: dict[str, Rate]
    reference_marks: Ints  # per utterance
    texts: dict[str, Texts]  # "surface", and the task's other views, such as "lexical"
    confusions: Ints  # as `letters.mark_confusions` gives them
    flagged: dict[str, list[int]]  # the utterances to tell the user of, by cause
    breakdowns: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.reference_marks)

    def pooled(self, utterances: Sequence[int] | None = None) -> dict[str, float | None]:
        """Percentages over some or all utterances; None where there is nothing to score."""
        chosen = slice(None) if utterances is None else list(utterances)
        has_marks = self.reference_marks[chosen].any()
        percentages: dict[str, float | None] = {}
        for name, rate in self.rates.items():
            count, total = int(rate.counts[chosen].sum()), int(rate.totals[chosen].sum())
            defined = total and (has_marks or not rate.involves_marks)
            percentages[name] = 100 * count / total if defined else None
        return percentages

    def as_dict(self) -> dict[str, Any]:
        flagged = {cause: len(utterances) for cause, utterances in self.flagged.items()}
        return {**nested(self.pooled()), "utterances": len(self), **flagged, **self.breakdowns}


def nested(by_rate: Mapping[str, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for name, value in by_rate.items():
        parent, _, leaf = name.rpartition(".")
        (tree.setdefault(parent, {}) if parent else tree)[leaf] = value
    return tree


def missing(hypotheses: Sequence[str | None]) -> list[int]:
    return [index for index, hypothesis in enumerate(hypotheses) if hypothesis is None]
