"""Scores of named entities in speech, after Saidi et al. docs/entities.md defines them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nutq.score.alignment import (
    DELETION,
    EDIT_KINDS,
    INSERTION,
    SUBSTITUTION,
    Texts,
    edit_counts,
    side_by_side,
)
from nutq.score.normalization import fold_for_entities
from nutq.score.scores import Rate, Scores, missing
from nutq.text import MARKS
from nutq.text.tags import OUTSIDE, Tagged, has_wordless_tag

_VIEWS = {"wer": "surface", "coer": "tags", "cver": "values"}


def score_entities(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    normalization: Callable[[str], str] = fold_for_entities,
) -> Scores:
    """Score texts with inline tags. A hypothesis of None counts as deleted."""
    written = Texts.of(references, hypotheses)
    ours, theirs = (
        [Tagged.parse(text).rewritten(normalization) for text in side]
        for side in (written.references, written.hypotheses)
    )
    views = {"surface": lambda one: one.text, "tags": _tags, "values": _values, "tagged": str}
    texts = {
        name: Texts(list(map(view, ours)), list(map(view, theirs))) for name, view in views.items()
    }
    alignments = {name: texts[view].words for name, view in _VIEWS.items()}
    right = np.array(list(map(_right_entities, ours, theirs)), np.int64)
    wanted, found = alignments["cver"].reference_lengths, alignments["cver"].hypothesis_lengths
    counts = {
        **{name: (a.errors().sum(axis=1), a.reference_lengths) for name, a in alignments.items()},
        "f1": (2 * right, wanted + found),
        "precision": (right, found),
        "recall": (right, wanted),
    }
    return Scores(
        {name: Rate(*pair, involves_marks=False) for name, pair in counts.items()},
        np.zeros(len(ours), np.int64),
        texts,
        np.zeros((2, len(MARKS), len(MARKS)), np.int64),
        {
            "missing": missing(hypotheses),
            "stray_tags": [i for i, sentence in enumerate(theirs) if sentence.strays],
            "wordless_tags": [i for i, t in enumerate(written.hypotheses) if has_wordless_tag(t)],
        },
        {
            "edits": {
                name: edit_counts(a.errors().sum(axis=0), a.reference_lengths.sum())
                for name, a in alignments.items()
            },
            "errors_by_tag": _errors_by_tag(texts["tags"]),
        },
    )


def _tags(sentence: Tagged) -> str:
    return " ".join(tag for tag in sentence.tags if tag != OUTSIDE)


def _values(sentence: Tagged) -> str:
    return " ".join(f"{name}:{'_'.join(sentence.words[a:b])}" for name, a, b in sentence.spans)


def _right_entities(reference: Tagged, hypothesis: Tagged) -> int:
    """Those with the type and the words of a reference entity that they are aligned with."""
    facing, wanted = dict(side_by_side(hypothesis.words, reference.words)), set(reference.spans)
    return sum(
        (first := facing[start]) is not None
        and (name, first, first + end - start) in wanted
        and reference.words[first : first + end - start] == hypothesis.words[start:end]
        for name, start, end in hypothesis.spans
    )


def _errors_by_tag(tags: Texts) -> dict[str, dict[str, Any]]:
    """An insertion belongs to the hypothesis's tag, and any other edit to the reference's."""
    errors = defaultdict[str, np.ndarray](lambda: np.zeros(len(EDIT_KINDS), np.int64))
    totals = Counter(" ".join(tags.references).split())
    for index in range(len(tags.references)):
        for ours, theirs in tags.word_pairs(index):
            if ours != theirs:
                kind = INSERTION if not ours else SUBSTITUTION if theirs else DELETION
                errors[ours or theirs][kind] += 1
    return {
        tag: edit_counts(errors[tag], np.int64(totals[tag]))
        | {"coer": 100 * int(errors[tag].sum()) / totals[tag] if totals[tag] else None}
        for tag in sorted(totals.keys() | errors.keys(), key=lambda tag: (tag[2:], tag))
    }
