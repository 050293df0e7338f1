"""Vowelled sentences to learn from, mixed across sources of very different sizes."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nutq.lm.sources import read_sources
from nutq.tables import read_lines
from nutq.text import Vowelling, strip_marks
from nutq.text_model.encoding import batches_by_length

_LONGEST = 40  # words; a longer line is cut
_BYTES_A_LETTER = 3.2  # in vowelled UTF-8, spaces included
_DEV_SENTENCES_A_SOURCE = 300


class Sentence(NamedTuple):
    text: str
    vowelling: Vowelling
    letters: int
    heard: str | None = None  # what a recognizer made of it
    other_style: bool = False  # its source is not among those to be imitated


@dataclass(frozen=True)
class SentencePool:
    sources: list[tuple[list[Sentence], int]]  # each with how many of them an epoch holds
    dev: list[Sentence]

    def epoch(self, seed: int) -> list[Sentence]:
        draw, epoch = random.Random(seed), []
        for sentences, count in self.sources:
            passes, rest = divmod(count, len(sentences))
            epoch += sentences * passes + draw.sample(sentences, rest)
        return epoch


def read_pool(
    text: Path, exponent: float, letters: int, imitate: Collection[str] = ()
) -> SentencePool:
    """A source's share of an epoch is its size to the power `exponent`, so that small ones, which
    are often nearest to the speech, are not drowned. No more is read than `letters` will use."""
    sources = [source for source in read_sources(text) if source.vowelling != "none"]
    sizes = [source.train.stat().st_size / _BYTES_A_LETTER for source in sources]
    scale = min(letters, sum(sizes)) / (sum(size**exponent for size in sizes) or 1)
    train, dev, draw = [], _dev_sentences(text / "dev.txt", "partial"), random.Random(0)
    for source, size in zip(sources, sizes, strict=True):
        passes = scale * size**exponent / (size or 1)
        lines = (line for line in read_lines(source.train) if draw.random() < passes)
        other_style = bool(imitate) and source.name not in imitate
        if sentences := list(vowelled_sentences(lines, source.vowelling, other_style)):
            train.append((sentences, round(len(sentences) * max(1, passes))))
        dev += _dev_sentences(source.held_out, source.vowelling, other_style)
    return SentencePool(train, dev)


def shuffled_batches(
    sentences: Sequence[Sentence], letters: int, seed: int
) -> list[list[Sentence]]:
    draw = random.Random(seed)
    mixed = draw.sample(sentences, len(sentences))
    batches = list(batches_by_length(mixed, lambda sentence: sentence.letters, letters))
    return draw.sample(batches, len(batches))


def vowelled_sentences(
    lines: Iterable[str], vowelling: Vowelling, other_style: bool = False
) -> Iterator[Sentence]:
    for line in lines:
        words = line.split()
        for start in range(0, len(words), _LONGEST):
            text = " ".join(words[start : start + _LONGEST])
            if (bare := strip_marks(text)) != text:
                yield Sentence(text, vowelling, len(bare), other_style=other_style)


def _dev_sentences(file: Path, vowelling: Vowelling, other_style: bool = False) -> list[Sentence]:
    sentences = vowelled_sentences(read_lines(file), vowelling, other_style)
    return list(islice(sentences, _DEV_SENTENCES_A_SOURCE))
