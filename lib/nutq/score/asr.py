"""Scores of vowelled recognition, after Abduljalil et al."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from nutq.score.alignment import DELETION, INSERTION, Editor, Ints, Texts, edit_counts, fewest_edits
from nutq.score.letters import (
    NO_SIGN,
    SIGN_NAMES,
    Letters,
    code_points,
    mark_confusions,
    sign_indices,
)
from nutq.score.scores import Rate, Scores, missing
from nutq.score.weighted import MGB3, SCLITE
from nutq.text import normalize, strip_daggers, strip_marks

AsrProtocol = Literal["default", "sclite", "mgb3"]

_WORD_EDITORS: dict[AsrProtocol, Editor] = {"default": fewest_edits, "sclite": SCLITE, "mgb3": MGB3}


def score_asr(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    protocol: AsrProtocol = "default",
    normalization: Callable[[Texts], Texts] | None = None,
) -> Scores:
    """Score transcripts as people write them. A hypothesis of None counts as deleted.

    `normalization` makes the texts of the lexical rates, which otherwise only lose their marks.
    """
    written = Texts.of(references, hypotheses, _WORD_EDITORS[protocol])
    if protocol == "sclite":
        written = written.rewritten(str.lower)
    surface = written.rewritten(spoken)
    bare = surface.rewritten(strip_marks)
    lexical = normalization(written) if normalization else bare
    mark_errors, errors_by_mark = _mark_errors(surface)
    mark_rates, confusions = _coverage_and_precision(surface, bare)
    reference_marks = mark_rates["coverage_reference"].counts
    edits = {
        name: (alignment.errors(), alignment.reference_lengths)
        for name, alignment in {
            "wer_surface": surface.words,
            "cer_surface": surface.characters,
            "wer_lexical": lexical.words,
            "cer_lexical": lexical.characters,
        }.items()
    } | {"der": (mark_errors, reference_marks)}
    rates = {
        name: Rate(errors.sum(axis=1), totals, involves_marks="lexical" not in name)
        for name, (errors, totals) in edits.items()
    }
    return Scores(
        rates | mark_rates,
        reference_marks,
        {"surface": surface, "lexical": lexical},
        confusions,
        {"missing": missing(hypotheses)},
        {
            "edits": {
                name: edit_counts(errors.sum(axis=0), totals.sum())
                for name, (errors, totals) in edits.items()
            },
            "errors_by_mark": errors_by_mark,
        },
    )


def spoken(text: str) -> str:
    """The one spelling in which a text is scored."""
    return strip_daggers(normalize(text, mend_lam_alif=False))


def _mark_errors(surface: Texts) -> tuple[Ints, dict[str, dict[str, int]]]:
    """The character edits that involve a mark, per utterance and by mark. An edit belongs to
    the reference's mark, or else to the hypothesis's."""
    edits = surface.characters
    reference, hypothesis = (  # the space is for an edit at the very end
        sign_indices(code_points("".join(lines) + " "))
        for lines in (surface.references, surface.hypotheses)
    )
    lost = np.where(edits.kind == INSERTION, NO_SIGN, reference[edits.reference_place])
    added = np.where(edits.kind == DELETION, NO_SIGN, hypothesis[edits.hypothesis_place])
    blamed = np.where(lost == NO_SIGN, added, lost)
    by_mark = {
        name: edit_counts(edits.errors(blamed == sign).sum(axis=0), np.sum(reference == sign))
        for sign, name in enumerate(SIGN_NAMES)
    }
    return edits.errors(blamed != NO_SIGN), by_mark


def _coverage_and_precision(surface: Texts, bare: Texts) -> tuple[dict[str, Rate], Ints]:
    reference, hypothesis = Letters.of(surface.references), Letters.of(surface.hypotheses)
    in_reference, in_hypothesis = bare.words.matches()
    same = reference.is_arabic & in_reference[reference.word]
    written = np.zeros_like(reference.mark)
    written[same] = hypothesis.mark[hypothesis.is_arabic & in_hypothesis[hypothesis.word]]
    both_mark = (reference.mark > 0) & (written > 0)
    right = both_mark & (reference.mark == written)
    rates = {
        "coverage": Rate(hypothesis.marks_per_line, hypothesis.count(hypothesis.is_arabic)),
        "coverage_reference": Rate(reference.marks_per_line, reference.count(reference.is_arabic)),
        "precision": Rate(reference.count(right), reference.count(both_mark)),
    }
    return rates, mark_confusions(reference, same, written)
