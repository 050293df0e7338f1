"""Utterances with a tag for each word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields

from nutq.acoustic.examples import Example, usable_examples
from nutq.entities.data import key_of, tag_numbers
from nutq.lexicon.units import Units
from nutq.tables import Row
from nutq.text.tags import Tagged


@dataclass(frozen=True, slots=True)
class TaggedExample(Example):
    tags: tuple[int, ...]


def tagged_examples(
    rows: Iterable[Row], units: Units, sentences: Mapping[str, Tagged], tags: Sequence[str]
) -> tuple[list[Example], Counter[tuple[str, str]]]:
    """As `usable_examples`, of the rows that `sentences` has."""
    examples: list[Example] = []
    set_aside = Counter[tuple[str, str]]()
    for row in rows:
        if (sentence := sentences.get(key_of(row))) is None:
            set_aside[row["set"], "not annotated"] += 1
            continue
        usable, lost = usable_examples([row], units)
        set_aside += lost
        for example in usable:
            parts = {field.name: getattr(example, field.name) for field in fields(example)}
            examples.append(TaggedExample(**parts, tags=tag_numbers(sentence, tags)))
    return examples, set_aside


def tags_of(example: Example) -> tuple[int, ...]:
    assert isinstance(example, TaggedExample)
    return example.tags
