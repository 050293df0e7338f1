"""The numbers that the fusion weighs, for each letter and for each form in the lexicon."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from nutq.diacritizer.evidence import LEAST_LOG_PROB, Hearing, WordEvidence
from nutq.text_model.ngram_search import AFTER_ONE, COUNT, GUESSED, IN_CONTEXT

# "revised" is what the text model changes once it is told the marks that are sure.
EXPERTS = ("audio", "text", "n-gram", "revised")
PLACES = ("any letter", "last letter", "last of all", "before a pause", "before alif")
CIRCUMSTANCES = (
    *PLACES,
    *("first letter", "first of all", "agreement", "slowness", "misfit"),
    *("word count", "guessed form", "seen bigram"),
)
_USUAL_GAP, _USUAL_LETTER = 8, 8  # frames
_SLIGHT = 1e-3
_PRIOR_LETTERS = 10


class Clues(NamedTuple):
    experts: torch.Tensor  # (letters, 15, experts): log scores
    circumstances: torch.Tensor  # (letters, circumstances)
    allowed: torch.Tensor  # (letters, 15)
    word_sizes: torch.Tensor  # (words): their letters
    form_words: torch.Tensor  # (forms)
    form_counts: torch.Tensor  # (forms)
    form_marks: torch.Tensor  # of all the forms' letters, end to end

    @classmethod
    def joined(cls, parts: Sequence[Clues]) -> Clues:
        firsts = np.cumsum([0, *(len(part.word_sizes) for part in parts)])
        moved = [
            p._replace(form_words=p.form_words + n) for p, n in zip(parts, firsts, strict=False)
        ]
        return cls(*map(torch.cat, zip(*moved, strict=True)))

    def revised(self, log_probs: np.ndarray, sure: np.ndarray) -> Clues:
        experts = self.experts.clone()
        change = torch.from_numpy(log_probs).clamp(min=LEAST_LOG_PROB) - experts[..., 1]
        experts[..., 3] = change * torch.from_numpy(~sure)[:, None]
        return self._replace(experts=experts)


def gather_clues(words: Sequence[WordEvidence], hearing: Hearing) -> Clues:
    """For a stretch that has an Arabic word."""
    arabic = [word for word in words if len(word.marks)]
    marks = np.concatenate([word.marks for word in arabic])
    ngram = np.concatenate([word.ngram for word in arabic])
    audio, text = hearing.log_probs, marks.clip(LEAST_LOG_PROB)
    experts = [audio, text, np.log(ngram[:, IN_CONTEXT] + _SLIGHT), np.zeros_like(text)]
    agreement = np.log(np.exp(audio + text).sum(1) + _SLIGHT)
    circumstances = [
        _by_word(words, hearing, agreement),
        np.full(len(text), np.log1p(hearing.misfit)),
        ngram[:, [COUNT, GUESSED, AFTER_ONE]] / [8, 1, 1],
    ]
    known = [
        (index, count, classes)
        for index, word in enumerate(arabic)
        for count, classes in zip(word.forms.values(), word.form_marks.tolist(), strict=True)
        if count
    ]
    return Clues(
        torch.tensor(np.stack(experts, 2), dtype=torch.float),
        torch.tensor(np.column_stack(circumstances), dtype=torch.float),
        torch.from_numpy(marks > -np.inf),
        torch.tensor([len(word.marks) for word in arabic]),
        torch.tensor([index for index, _, _ in known], dtype=torch.long),
        torch.tensor([count for _, count, _ in known], dtype=torch.float),
        torch.tensor([mark for _, _, classes in known for mark in classes], dtype=torch.long),
    )


def _by_word(words: Sequence[WordEvidence], hearing: Hearing, agreement: np.ndarray) -> np.ndarray:
    """The circumstances up to slowness. A word's agreement is that of audio and text elsewhere."""
    rows: list[list[float]] = []
    for index, (word, aligned) in enumerate(zip(words, hearing.words, strict=True)):
        size, is_last = len(word.marks), index == len(words) - 1
        gap = 0 if is_last else hearing.words[index + 1].start - aligned.end
        before_alif = not is_last and words[index + 1].letters[0] == "ا"
        ending = [1, is_last, np.log1p(max(0, gap - _USUAL_GAP)) / 3, before_alif]
        elsewhere = agreement.sum() - agreement[len(rows) : len(rows) + size].sum()
        elsewhere /= len(agreement) - size + _PRIOR_LETTERS
        slowness = np.log((aligned.end - aligned.start + 1) / max(1, size) / _USUAL_LETTER)
        for place in range(size):
            end = ending if place == size - 1 else [0] * len(ending)
            rows.append([1, *end, place == 0, place == index == 0, elsewhere, slowness])
    return np.array(rows)
