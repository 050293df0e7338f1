"""The fusion of audio and text. How far each is trusted at a letter depends on its circumstances:
the audio of an ending at a pause, for one, is only the acoustic model's guess."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import nn

from nutq.diacritizer.clues import CIRCUMSTANCES, EXPERTS, PLACES, Clues
from nutq.text import MARKS
from nutq.training.weights import StoredModel

_EVEN_TRUST = {"audio": 0.7, "text": 0.7, "n-gram": 0.0, "revised": 0.5}
_LEXICON_BONUS = (1.0, 0.0)  # for being there, and for the log of the count
# The weights of the squares that hold each parameter near its start, where data is scarce.
_STIFFNESS = {"trust": 10.0, "habits": 0.5, "lexicon": 1.0}
_NEVER = -1e4


class _Mixture(NamedTuple):
    """A word is spelt letter by letter with weight 1, or is a form of the lexicon."""

    spelt: torch.Tensor  # (letters, 15) log probabilities
    forms: torch.Tensor  # (forms) weights
    totals: torch.Tensor  # (words)
    words: torch.Tensor  # (letters): whose they are
    form_of: torch.Tensor  # for each of `form_marks`
    letter_of: torch.Tensor  # likewise


class Fusion(StoredModel):
    """Untrained, it trusts audio and text alike."""

    def __init__(self) -> None:
        super().__init__({})
        self.trust = nn.Parameter(torch.zeros(len(CIRCUMSTANCES), len(EXPERTS)))
        self.habits = nn.Parameter(torch.zeros(len(PLACES), len(MARKS)))  # of the transcripts
        self.lexicon = nn.Parameter(torch.zeros(len(_LEXICON_BONUS)))

    def weights(self, circumstances: torch.Tensor) -> torch.Tensor:
        """(letters, circumstances) -> (letters, experts)"""
        return circumstances @ self.trust + torch.tensor([_EVEN_TRUST[name] for name in EXPERTS])

    @torch.inference_mode()
    def probabilities(self, clues: Clues) -> torch.Tensor:
        """(letters, 15), summed over each word's vowellings."""
        mixture = self._mixture(clues)
        places = mixture.letter_of, clues.form_marks
        sums = mixture.spelt.exp().index_put(places, mixture.forms[mixture.form_of], True)
        return sums / mixture.totals[mixture.words, None]

    def loss(self, clues: Clues, right: torch.Tensor) -> torch.Tensor:
        """Of whole words, given the (letters, 15) classes that the transcripts allow."""
        spelt, forms, totals, words, form_of, letter_of = self._mixture(clues)
        by_letter = _sums(spelt.masked_fill(~right, _NEVER).logsumexp(1), words, len(totals))
        is_right = _sums((~right[letter_of, clues.form_marks]).float(), form_of, len(forms)) == 0
        as_a_form = _sums(forms * is_right, clues.form_words, len(totals))
        return (totals.log() - by_letter.logaddexp((as_a_form + 1e-30).log())).sum()

    def fit(self, clues: Clues, right: torch.Tensor) -> Fusion:
        optimizer = torch.optim.LBFGS(self.parameters(), max_iter=80, line_search_fn="strong_wolfe")

        def objective() -> torch.Tensor:
            optimizer.zero_grad()
            squares = (_STIFFNESS[name] * p.square().sum() for name, p in self.named_parameters())
            loss = self.loss(clues, right) + sum(squares)
            loss.backward()  # type: ignore[no-untyped-call]
            return loss

        optimizer.step(objective)  # type: ignore[no-untyped-call]
        return self

    def _mixture(self, clues: Clues) -> _Mixture:
        scores = (clues.experts * self.weights(clues.circumstances)[:, None]).sum(2)
        scores = scores + clues.circumstances[:, : len(PLACES)] @ self.habits
        spelt = scores.masked_fill(~clues.allowed, _NEVER).log_softmax(1)

        sizes, form_sizes = clues.word_sizes, clues.word_sizes[clues.form_words]
        form_of = torch.repeat_interleave(form_sizes)
        shifts = (sizes.cumsum(0) - sizes)[clues.form_words] - (form_sizes.cumsum(0) - form_sizes)
        letter_of = torch.arange(len(form_of)) + shifts[form_of]
        for_being_there, for_count = self.lexicon + torch.tensor(_LEXICON_BONUS)
        bonus = for_being_there + for_count * clues.form_counts.log1p() / 3
        forms = (_sums(spelt[letter_of, clues.form_marks], form_of, len(bonus)) + bonus).exp()
        totals = 1 + _sums(forms, clues.form_words, len(sizes))
        return _Mixture(spelt, forms, totals, torch.repeat_interleave(sizes), form_of, letter_of)


def _sums(values: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    return values.new_zeros(count).index_add(0, groups, values)
