"""Utterances with their entities, for the report to highlight."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nutq.report.errors import WORDS_SHOWN, WORST_UTTERANCES
from nutq.score.result import Result
from nutq.tables import Row
from nutq.text.tags import Tagged


class Run(NamedTuple):
    text: str
    type: str  # "" between entities
    is_shared: bool  # whether the other side has the same


class Highlighted(NamedTuple):
    row: Row
    errors: int
    total: int
    reference: list[Run]
    hypothesis: list[Run]


def highlighted_utterances(result: Result) -> list[Highlighted]:
    """Those with the most wrong entities, and then those with the most entities."""
    rate, texts = result.scores.rates["cver"], result.scores.texts["tagged"]
    shown = []
    for index in np.lexsort((-rate.totals, -rate.counts))[:WORST_UTTERANCES].tolist():
        if rate.counts[index] or rate.totals[index]:
            ours, theirs = _runs(texts.references[index]), _runs(texts.hypotheses[index])
            counts = int(rate.counts[index]), int(rate.totals[index])
            sides = _marked(ours, theirs), _marked(theirs, ours)
            shown.append(Highlighted(result.utterances[index], *counts, *sides))
    return shown


def _runs(inline: str) -> list[tuple[str, str]]:
    sentence = Tagged.of(list(Tagged.parse(inline))[:WORDS_SHOWN])
    return [(text, tag[2:]) for text, tag in sentence.runs()]


def _marked(own: list[tuple[str, str]], other: list[tuple[str, str]]) -> list[Run]:
    return [Run(*run, run in other) for run in own]
