"""Words with BIO tags, and their inline form, in which a tag stands before its word."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

OUTSIDE = "O"
TAG = r"[BIbi]-[^\s<>‹›,+|]+"  # some corpora join nested tags with these signs

_INLINE = re.compile(f"<({TAG})>")
_WRAPPED = re.compile(rf"[‹<]\s*([^\s<>‹›]+)\s+({TAG})\s*[>›]")  # as CV-18 NER has it


class Span(NamedTuple):
    type: str
    start: int  # it holds the words start:end
    end: int


@dataclass(frozen=True)
class Tagged:
    words: tuple[str, ...]
    tags: tuple[str, ...]

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Tagged:
        pairs = list(pairs)
        return cls(tuple(word for word, _ in pairs), tuple(tag for _, tag in pairs))

    @classmethod
    def parse(cls, text: str) -> Tagged:
        """A tag that no word follows is dropped."""
        pairs, tag = [], OUTSIDE
        for token in _tokens(text):
            if found := _INLINE.fullmatch(token):
                tag = found[1].upper()
            else:
                pairs.append((token, tag))
                tag = OUTSIDE
        return cls.of(pairs)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.words, self.tags, strict=True)

    def __str__(self) -> str:
        return " ".join(word if tag == OUTSIDE else f"<{tag}> {word}" for word, tag in self)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def spans(self) -> list[Span]:
        """The entities. A stray I- tag, one that continues nothing, opens an entity too."""
        spans: list[Span] = []
        for place, (before, tag) in enumerate(zip((OUTSIDE, *self.tags), self.tags, strict=False)):
            if tag.startswith("I") and may_follow(before, tag):
                spans[-1] = spans[-1]._replace(end=place + 1)
            elif tag != OUTSIDE:
                spans.append(Span(tag[2:], place, place + 1))
        return spans

    @property
    def strays(self) -> int:
        return sum(self.tags[span.start].startswith("I") for span in self.spans)

    def mended(self) -> Tagged:
        tags = list(self.tags)
        for span in self.spans:
            tags[span.start] = f"B-{span.type}"
        return Tagged(self.words, tuple(tags))

    def runs(self) -> Iterator[tuple[str, str]]:
        """The text of each entity and of each stretch between them, with its first tag."""
        start = 0
        for end in sorted({*(edge for span in self.spans for edge in span[1:]), len(self.words)}):
            if start < end:
                yield " ".join(self.words[start:end]), self.tags[start]
            start = end

    def rewritten(self, rewrite: Callable[[str], str]) -> Tagged:
        """With each run's text rewritten, to any number of words. Entities keep their bounds."""
        return Tagged.of(
            (word, tag if tag == OUTSIDE or not place else f"I{tag[1:]}")
            for text, tag in self.runs()
            for place, word in enumerate(rewrite(text).split())
        )


def may_follow(before: str, tag: str) -> bool:
    return not tag.startswith("I") or before[1:] == tag[1:]


def tag_set(sentences: Iterable[Tagged]) -> list[str]:
    """O, and then both tags of each type that occurs."""
    types = sorted({span.type for sentence in sentences for span in sentence.spans})
    return [OUTSIDE, *(f"{place}-{name}" for name in types for place in "BI")]


def has_tags(text: str) -> bool:
    return any(map(_INLINE.fullmatch, _tokens(text)))


def has_wordless_tag(text: str) -> bool:
    tags = sum(1 for token in _tokens(text) if _INLINE.fullmatch(token))
    return tags > sum(tag != OUTSIDE for tag in Tagged.parse(text).tags)


def _tokens(text: str) -> list[str]:
    return _INLINE.sub(r" \g<0> ", _WRAPPED.sub(r" <\2> \1 ", text)).split()
