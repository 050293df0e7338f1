"""Scores of diacritization: DER, WER and SER in the four settings of Fadel et al. (2019)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from nutq.score import fadel
from nutq.score.alignment import INSERTION, Alignment, Ints, Mask, Texts, align
from nutq.score.asr import spoken
from nutq.score.letters import Letters, mark_confusions
from nutq.score.scores import Rate, Scores, missing
from nutq.text import strip_marks

DiacriticsProtocol = Literal["default", "fadel"]

_ARABIC_WORD = re.compile("[\u0600-\u08ff]+")


def score_diacritics(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    protocol: DiacriticsProtocol = "default",
) -> Scores:
    """Score vowelled texts as people write them. A hypothesis of None counts as deleted."""
    read = {"default": _arabic_words, "fadel": fadel.clean}[protocol]
    surface = Texts.of(references, hypotheses).rewritten(read)
    bare = surface.rewritten(strip_marks)
    changed = [
        index
        for index, hypothesis in enumerate(hypotheses)
        if hypothesis is not None and bare.references[index] != bare.hypotheses[index]
    ]
    if protocol == "fadel":
        bare = fadel.ignore_letters(bare, changed)
    reference, hypothesis = Letters.of(surface.references), Letters.of(surface.hypotheses)
    same, marks_written, inserted = _match_letters(reference, hypothesis, bare.words)
    wrong = ~same | (reference.mark != marks_written)
    return Scores(
        _rates(reference, wrong, inserted, bare.words),
        reference.marks_per_line,
        {"surface": surface},
        mark_confusions(reference, same, marks_written),
        {"missing": missing(hypotheses), "changed_letters": changed},
    )


def _arabic_words(text: str) -> str:
    return " ".join(_ARABIC_WORD.findall(spoken(text)))


def _match_letters(
    reference: Letters, hypothesis: Letters, words: Alignment
) -> tuple[Mask, np.ndarray, Ints]:
    """Which reference letters the hypothesis has too, the class it wrote on each, and how many
    letters it inserted in each line.

    Words that kept their letters anchor the alignment; letters are aligned between them.
    """
    (same, changed), (same_there, changed_there) = map(
        _changed_runs, (reference, hypothesis), words.matches()
    )
    runs = sorted(changed.keys() | changed_there.keys())
    edits = align((changed[run] for run in runs), (changed_there[run] for run in runs))
    same[~same], same_there[~same_there] = edits.matches()
    written = np.zeros_like(reference.mark)
    written[same] = hypothesis.mark[same_there]
    lines = np.array([line for line, _ in runs], np.int64)
    inserted = lines[edits.pair[edits.kind == INSERTION]]
    return same, written, np.bincount(inserted, minlength=len(reference.per_line))


def _changed_runs(letters: Letters, kept: Mask) -> tuple[Mask, dict[tuple[int, int], list[str]]]:
    """The letters of kept words; and the others, by line and by the kept words before them."""
    same = kept[letters.word]
    others = np.flatnonzero(~same)
    lines = np.searchsorted(letters.per_line.cumsum(), others, side="right")
    anchors = kept.cumsum()[letters.word[others]]
    runs = defaultdict(list)
    for line, anchor, code in np.stack([lines, anchors, letters.code[others]], axis=1).tolist():
        runs[line, anchor].append(chr(code))
    return same, runs


def _rates(reference: Letters, wrong: Mask, inserted: Ints, words: Alignment) -> dict[str, Rate]:
    marked, stem = reference.mark > 0, ~reference.last
    settings = {
        "incl_wce": np.ones_like(marked),
        "incl_woce": stem,
        "excl_wce": marked,
        "excl_woce": marked & stem,
    }
    changed_words = words.errors().sum(axis=1)
    kept = words.matches()[0]
    der, wer, ser = {}, {}, {}
    for setting, scored in settings.items():
        errors = wrong & scored
        mismarked = np.zeros_like(kept)
        mismarked[reference.word[errors]] = True
        ends_mismarked = reference.last & (mismarked & kept)[reference.word]
        wrong_words = changed_words + reference.count(ends_mismarked)
        der[f"der.{setting}"] = Rate(reference.count(errors) + inserted, reference.count(scored))
        wer[f"wer.{setting}"] = Rate(wrong_words, words.reference_lengths)
        ser[f"ser.{setting}"] = Rate(np.sign(wrong_words), np.ones_like(wrong_words))
    return der | wer | ser
