"""Training the tagger: cross-entropy on the first token of each word."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch.nn import functional

from nutq.entities.data import bare, tag_numbers
from nutq.entities.spoken import as_spoken
from nutq.entities.tagger import Tagger, Window
from nutq.settings.entities import TaggerSettings
from nutq.text.tags import Tagged
from nutq.text_model.encoding import batches_by_length
from nutq.training.task import Batch, Task


class Labelled(NamedTuple):
    window: Window
    tags: list[int]  # of its `firsts`


def as_recognized(sentences: Iterable[Tagged]) -> list[Tagged]:
    """Each sentence once, bare and without punctuation. One with numbers or abbreviations stands
    twice, because nutq spells them out and other recognizers do not."""
    mended = [sentence.mended() for sentence in sentences]
    forms = (
        form.rewritten(bare) for sentence in mended for form in (sentence, as_spoken(sentence))
    )
    return [form for form in dict.fromkeys(forms) if form.words]


def labelled(sentences: Sequence[Tagged], tagger: Tagger) -> list[Labelled]:
    numbers = [tag_numbers(sentence, tagger.tags) for sentence in sentences]
    return [
        Labelled(window, [numbers[window.sentence][word] for word in window.firsts])
        for window in tagger.windows([sentence.words for sentence in sentences])
    ]


@dataclass
class TaggerTask(Task[Labelled]):
    model: Tagger
    train: Sequence[Labelled]
    dev: Sequence[Labelled]
    settings: TaggerSettings

    def train_batches(self, seed: int) -> list[list[Labelled]]:
        draw = random.Random(seed)
        batches = self._batches(draw.sample(self.train, len(self.train)))
        return draw.sample(batches, len(batches))

    def dev_batches(self) -> list[list[Labelled]]:
        return self._batches(self.dev)

    def collate(self, examples: Sequence[Labelled], augment: bool) -> Batch:
        tags = torch.tensor([tag for example in examples for tag in example.tags])
        return {"windows": [example.window for example in examples], "tags": tags}

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        logits, tags = self.model(batch["windows"]), batch["tags"]
        return functional.cross_entropy(logits, tags, reduction="sum"), torch.tensor(len(tags))

    def parameter_groups(self, rate: float) -> list[tuple[Iterator[torch.nn.Parameter], float]]:
        encoder = self.model.network.get_submodule(str(self.model.network.base_model_prefix))
        below = set(encoder.parameters())
        head = (parameter for parameter in self.model.parameters() if parameter not in below)
        return [(encoder.parameters(), self.settings.encoder_learning_rate), (head, rate)]

    def _batches(self, examples: Sequence[Labelled]) -> list[list[Labelled]]:
        budget = self.settings.batch_tokens
        return list(batches_by_length(examples, lambda one: len(one.window.tokens), budget))
