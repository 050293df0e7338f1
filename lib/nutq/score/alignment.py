"""The edit alignment behind every score, for a whole test set at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Edit = tuple[str, int, int]  # "replace", "insert" or "delete", and its place on each side
Editor = Callable[[Sequence[str], Sequence[str]], list[Edit]]

EDIT_KINDS = ("substitutions", "insertions", "deletions")
SUBSTITUTION, INSERTION, DELETION = range(3)
_KIND = {"replace": SUBSTITUTION, "insert": INSERTION, "delete": DELETION}


def fewest_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> list[Edit]:
    # The hint starts from a narrow band, which is several times faster on a whole show.
    return Levenshtein.editops(reference, hypothesis, score_hint=0).as_list()  # type: ignore[return-value]


@dataclass(frozen=True)
class Alignment:
    """The edits of many pairs of sequences. A place counts through all of one side's items."""

    pair: Ints
    kind: Ints
    reference_place: Ints
    hypothesis_place: Ints
    reference_lengths: Ints
    hypothesis_lengths: Ints

    def errors(self, chosen: Mask | slice = slice(None)) -> Ints:
        """How many of the chosen edits each pair has of each kind: (pairs, 3)."""
        cells = (self.pair * len(EDIT_KINDS) + self.kind)[chosen]
        size = len(self.reference_lengths) * len(EDIT_KINDS)
        return np.bincount(cells, minlength=size).reshape(-1, len(EDIT_KINDS))

    def matches(self) -> tuple[Mask, Mask]:
        """The items that no edit touches. The nth on one side matches the nth on the other."""
        reference = np.ones(self.reference_lengths.sum(), bool)
        hypothesis = np.ones(self.hypothesis_lengths.sum(), bool)
        reference[self.reference_place[self.kind != INSERTION]] = False
        hypothesis[self.hypothesis_place[self.kind != DELETION]] = False
        return reference, hypothesis


def align(
    references: Iterable[Sequence[str]],
    hypotheses: Iterable[Sequence[str]],
    editor: Editor = fewest_edits,
) -> Alignment:
    edits: list[Edit] = []
    sizes = []
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        found = editor(reference, hypothesis) if reference != hypothesis else []
        edits += found
        sizes.append((len(found), len(reference), len(hypothesis)))
    counts, *lengths = np.array(sizes, np.int64).reshape(-1, 3).T
    pair = np.repeat(np.arange(len(sizes)), counts)
    kind = np.array([_KIND[edit[0]] for edit in edits], np.int64)
    places = [
        np.array([edit[side] for edit in edits], np.int64) + (length.cumsum() - length)[pair]
        for side, length in enumerate(lengths, 1)
    ]
    return Alignment(pair, kind, *places, *lengths)


def side_by_side(
    reference: Sequence[str], hypothesis: Sequence[str], editor: Editor = fewest_edits
) -> Iterator[tuple[int | None, int | None]]:
    """The places that an alignment pairs, in order; None faces an insertion or a deletion."""
    left = right = 0
    for kind, at_left, at_right in editor(reference, hypothesis):
        yield from zip(range(left, at_left), range(right, at_right), strict=True)
        yield None if kind == "insert" else at_left, None if kind == "delete" else at_right
        left, right = at_left + (kind != "insert"), at_right + (kind != "delete")
    yield from zip(range(left, len(reference)), range(right, len(hypothesis)), strict=True)


def edit_counts(errors: Ints, total: np.integer) -> dict[str, int]:
    return {"reference": int(total), **dict(zip(EDIT_KINDS, errors.tolist(), strict=True))}


def item_at(items: Sequence[str], place: int | None) -> str:
    return "" if place is None else items[place]


@dataclass(frozen=True)
class Texts:
    """References and hypotheses in the form in which they are compared."""

    references: list[str]
    hypotheses: list[str]
    word_editor: Editor = fewest_edits

    @classmethod
    def of(
        cls,
        references: Sequence[str],
        hypotheses: Sequence[str | None],
        word_editor: Editor = fewest_edits,
    ) -> Texts:
        """A missing hypothesis is an empty one."""
        if isinstance(references, str) or isinstance(hypotheses, str):
            raise TypeError("give two lists of utterances, not strings")
        return cls(list(references), [text or "" for text in hypotheses], word_editor)

    @cached_property
    def words(self) -> Alignment:
        references, hypotheses = map(str.split, self.references), map(str.split, self.hypotheses)
        return align(references, hypotheses, self.word_editor)

    @cached_property
    def characters(self) -> Alignment:
        return align(self.references, self.hypotheses)

    def rewritten(self, rewrite: Callable[[str], str]) -> Texts:
        references, hypotheses = map(rewrite, self.references), map(rewrite, self.hypotheses)
        return Texts(list(references), list(hypotheses), self.word_editor)

    def word_pairs(self, index: int) -> list[tuple[str, str]]:
        """One utterance's aligned words; "" faces an insertion or a deletion."""
        reference, hypothesis = self.references[index].split(), self.hypotheses[index].split()
        return [
            (item_at(reference, left), item_at(hypothesis, right))
            for left, right in side_by_side(reference, hypothesis, self.word_editor)
        ]
