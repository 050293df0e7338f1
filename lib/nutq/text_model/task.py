"""Training the network, on evidence from n-grams that have not seen the sentence at hand."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import torch

from nutq.settings.text_model import TextModelSettings
from nutq.text import ANY_MARK, strip_marks
from nutq.text_model.encoding import ALLOWED, MARK, SPACE, SYMBOL, encode, mark_loss, padded
from nutq.text_model.forms import ABBREVIATION
from nutq.text_model.network import MarkNetwork
from nutq.text_model.ngram import NgramDiacritizer
from nutq.text_model.sentences import Sentence, SentencePool, shuffled_batches
from nutq.training.task import Batch, Task

FOLDS = 8

Example = tuple[Sentence, int]  # with the number of the n-grams that read it


def fold_of(sentence: str) -> int:
    return crc32(strip_marks(sentence).encode()) % FOLDS


@dataclass
class MarkTask(Task[Example]):
    model: MarkNetwork
    pool: SentencePool
    ngrams: Sequence[NgramDiacritizer]  # one without each fold, and last the one of all the text
    settings: TextModelSettings

    def train_batches(self, seed: int) -> list[list[Example]]:
        folds: list[list[Sentence]] = [[] for _ in range(FOLDS)]
        for sentence in self.pool.epoch(seed):
            folds[fold_of(sentence.text)].append(sentence)
        batches = [b for fold, own in enumerate(folds) for b in self._batches(own, fold, seed)]
        return random.Random(seed).sample(batches, len(batches))

    def dev_batches(self) -> list[list[Example]]:
        return self._batches(self.pool.dev, FOLDS, seed=0)

    def collate(self, examples: Sequence[Example], augment: bool) -> Batch:
        text = padded([self._encoded(sentence) for sentence, _ in examples])
        symbols = text[..., SYMBOL]
        free = torch.full_like(symbols, ANY_MARK)
        columns, ranks, _ = self.ngrams[examples[0][1]].weigh(symbols.numpy(), free.numpy())
        shown = torch.rand(symbols.shape) >= self.settings.hidden_share * augment
        shown = shown.gather(1, (symbols == SPACE).cumsum(1) - 1)  # one draw for each word
        return {
            "text": text,
            "evidence": torch.from_numpy(columns) * shown[..., None],
            "ranks": torch.from_numpy(ranks) * shown,
            "other_style": torch.tensor([sentence.other_style for sentence, _ in examples]),
        }

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = batch["evidence"], batch["ranks"], batch["other_style"]
        return mark_loss(self.model(batch["text"][..., SYMBOL], *inputs), batch["text"])

    def _batches(self, sentences: Sequence[Sentence], fold: int, seed: int) -> list[list[Example]]:
        batches = shuffled_batches(sentences, self.settings.batch_letters, seed)
        return [[(sentence, fold) for sentence in batch] for batch in batches]

    def _encoded(self, sentence: Sentence) -> torch.Tensor:
        text = encode(sentence.text, sentence.vowelling)
        if self.settings.as_written and sentence.vowelling == "full":
            words = (text[:, SYMBOL] == SPACE).cumsum(0)
            marks = torch.bincount(words, text[:, MARK])[words]
            letters = torch.bincount(words)[words] - 1
            trusted = (marks > 0) | (letters <= ABBREVIATION)
            text[:, ALLOWED] = text[:, ALLOWED].where(~trusted, 1 << text[:, MARK])
        return text
