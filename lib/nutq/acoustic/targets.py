"""Transcripts as CTC targets, and the loss over them.

Fully vowelled text still forgets a mark here and there. A consonant certainly has one, so its
target is a wildcard that any mark satisfies, and the model never learns to drop marks."""

from __future__ import annotations

from itertools import pairwise

import torch

from nutq.lexicon.units import LetterUnits, Units
from nutq.text import Vowelling, allowed_marks, is_arabic, is_fully_marked, split_marks
from nutq.text.vowelling import ANY_MARK, ANY_SHADDA

NOT_VOWELLED = "not fully vowelled"
_WILDCARDS = (ANY_MARK, ANY_SHADDA)  # their ids follow the units'
_MAY_BE_BARE = "اآىوي"


class UnusableError(Exception):
    """Why an utterance cannot be trained on."""


def target_ids(words: list[str], vowelling: Vowelling, units: Units) -> list[int]:
    ids: list[int] = []
    for word in words:
        ids += [*_word_ids(word, vowelling, units), units.boundary]
    return ids[:-1]


def frames_needed(ids: list[int]) -> int:
    """CTC spends a frame on each label, and a blank between two that are the same."""
    return len(ids) + sum(first == second for first, second in pairwise(ids))


def ctc_loss(
    log_probs: torch.Tensor,
    frames: torch.Tensor,
    targets: torch.Tensor,
    target_lengths: torch.Tensor,
    units: Units,
) -> torch.Tensor:
    """The summed loss of (batch, frames, units) log probabilities."""
    if isinstance(units, LetterUnits):
        wildcards = [log_probs[..., _mark_ids(marks, units)].logsumexp(2) for marks in _WILDCARDS]
        log_probs = torch.cat([log_probs, torch.stack(wildcards, 2)], 2)
    # torch's gradient is right only for rows that sum to one, so normalize, and then undo it.
    totals = log_probs.logsumexp(2)
    normalized = (log_probs - totals[..., None]).transpose(0, 1)
    loss = torch.nn.functional.ctc_loss(
        normalized, targets, frames, target_lengths, units.blank, reduction="sum"
    )
    audible = torch.arange(totals.shape[1], device=totals.device) < frames[:, None]
    return loss - totals[audible].sum()


def _word_ids(word: str, vowelling: Vowelling, units: Units) -> list[int]:
    if is_arabic(word) and units.writes_marks and not is_fully_marked(word):
        if vowelling == "full" and isinstance(units, LetterUnits):
            return _ids_with_wildcards(word, units)
        raise UnusableError(NOT_VOWELLED)
    if not (spellings := units.spell(word)):
        raise UnusableError("digits or foreign words")
    return list(spellings[0][0])


def _ids_with_wildcards(word: str, units: LetterUnits) -> list[int]:
    letters, classes = split_marks(word)
    ids = []
    for letter, allowed in zip(letters, allowed_marks(letters, classes, "full"), strict=True):
        ids.append(units.letter_ids[letter])
        if allowed == ANY_MARK and (letter in _MAY_BE_BARE or not any(classes)):
            raise UnusableError(NOT_VOWELLED)
        if allowed in _WILDCARDS:
            ids.append(len(units.symbols) + _WILDCARDS.index(allowed))
        else:
            ids += _mark_ids(allowed, units)
    return ids


def _mark_ids(allowed: int, units: LetterUnits) -> list[int]:
    return [
        unit for mark, unit in enumerate(units.mark_ids) if unit is not None and allowed >> mark & 1
    ]
