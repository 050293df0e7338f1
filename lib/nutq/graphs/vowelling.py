"""Search constrained to given words: which vowelling of each was spoken, and when."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nutq.lexicon.units import LetterUnits, Units
from nutq.search.decoder import search_to_the_end
from nutq.search.graph import ARC, EPSILON, LABEL, NO_LABEL, Graph, index_arcs
from nutq.settings.search import SearchSettings, Weights
from nutq.text import MARKS, join_marks

MISSED_BOUNDARY = -8.0  # the log weight of running two words together
WILDCARD = -1.0  # the log weight of each stretch of speech that a wildcard absorbs
_NO_CHOICE = -1
_SEARCH = SearchSettings(
    beam=60.0, unit_beam=np.inf, max_active=500, lattice_beam=0.0, weights=Weights(1.0, 1.0, 0.0)
)


@dataclass(frozen=True)
class GivenWord:
    """A word and the ways in which it may be vowelled. One with no way that the units can spell,
    such as a number, is a wildcard: it absorbs any speech.

    Weights are logs, on the scale of the acoustic score.
    """

    letters: str
    mark_weights: np.ndarray | None = None  # (letters, 15), -inf if not allowed; for LetterUnits
    forms: Mapping[str, float] = field(default_factory=dict)  # each with its whole weight


class AlignedWord(NamedTuple):
    form: str  # a wildcard keeps its letters
    start: int  # its units lie in the frames start:end
    end: int


class Alignment(NamedTuple):
    words: list[AlignedWord]
    acoustic: float  # the log probability of the path, over all frames
    score: float  # with the weights added


def align_words(
    words: Sequence[GivenWord], units: Units, log_probs: np.ndarray
) -> Alignment | None:
    """The best vowelling of the words, or None if they cannot fit the frames."""
    graph = vowelling_graph(words, units)
    any_speech = np.delete(log_probs, units.blank, axis=1).max(axis=1)
    log_probs = np.column_stack([log_probs, any_speech])
    if (lattice := search_to_the_end(graph, log_probs, _SEARCH)) is None:
        return None
    path = lattice.best_path(_SEARCH.weights)
    return Alignment(_read_path(path.arcs, words), path.acoustic, path.score)


def vowelling_graph(words: Sequence[GivenWord], units: Units) -> Graph:
    """Every vowelling that the words allow. The graph has one more unit than `units`, which stands
    for any speech.

    A label's `word` is an index into `words`. Its `form` is the mark class of the word's next
    letter, or 15 plus an index into the word's forms, or -1 for a wildcard or a boundary.
    """
    builder = _Builder(len(words), units)
    for index, word in enumerate(words):
        builder.add_word(index, word)
    return builder.graph()


class _Builder:
    """Word i begins in state i, so the state after the last word's is final."""

    def __init__(self, words: int, units: Units) -> None:
        self.units, self.final, self.states = units, words, words + 1
        self.any_speech = len(units.symbols)
        self.rows: list[tuple[int, int, int, float, int, int]] = []
        self.letters: list[tuple[int, int, int, int, int]] = []
        self.mark_weights = [np.empty((0, len(MARKS)))]
        self.add_arc(0, units.boundary, 0, 0.0)

    def add_arc(
        self,
        source: int,
        unit: int,
        target: int,
        weight: float,
        word: int = NO_LABEL,
        form: int = _NO_CHOICE,
    ) -> None:
        self.rows.append((source, unit, target, weight, word, form))

    def new_state(self) -> int:
        self.states += 1
        return self.states - 1

    def add_word(self, index: int, word: GivenWord) -> None:
        spellings = [
            (len(MARKS) + number, ids, weight + np.log(probability))
            for number, (form, weight) in enumerate(word.forms.items())
            for ids, probability in self.units.spell(form)
        ]
        by_letter = word.mark_weights is not None and isinstance(self.units, LetterUnits)
        if by_letter or spellings:
            end = self.new_state()
        else:
            end = index
            self.add_arc(index, self.any_speech, end, WILDCARD, index)
        if by_letter:
            self.add_letters(index, word, end)
        for form, ids, weight in spellings:
            state = index
            for unit in ids[:-1]:
                self.add_arc(state, unit, state := self.new_state(), weight)
                weight = 0.0
            self.add_arc(state, ids[-1], end, weight, index, form)
        self.add_arc(end, self.units.boundary, index + 1, 0.0, index)
        self.add_arc(end, EPSILON, index + 1, MISSED_BOUNDARY)

    def add_letters(self, index: int, word: GivenWord, end: int) -> None:
        assert word.mark_weights is not None and isinstance(self.units, LetterUnits)
        self.mark_weights.append(word.mark_weights.reshape(len(word.letters), len(MARKS)))
        before = index
        for count, letter in enumerate(word.letters, 1):
            awaiting_mark = self.new_state()
            after = end if count == len(word.letters) else self.new_state()
            self.letters.append(
                (before, self.units.letter_ids[letter], awaiting_mark, after, index)
            )
            before = after

    def letter_rows(self) -> np.ndarray:
        """For each letter, an arc per mark class, and the arc of the letter before its mark."""
        assert isinstance(self.units, LetterUnits)
        before, letter, awaiting_mark, after, word = np.array(self.letters).T[:, :, None]
        rows = np.zeros((6, len(self.letters), len(MARKS) + 1))
        source, unit, target, weight, label_word, label_form = rows
        source[:], source[:, [0, -1]] = awaiting_mark, before
        unit[:, 1:-1], unit[:, [0, -1]] = self.units.mark_ids[1:], letter
        target[:, :-1], target[:, -1:] = after, awaiting_mark
        weight[:, :-1] = np.concatenate(self.mark_weights)
        label_word[:, :-1], label_word[:, -1] = word, NO_LABEL
        label_form[:, :-1] = np.arange(len(MARKS))
        return rows.reshape(6, -1).T

    def graph(self) -> Graph:
        rows = np.array(self.rows)
        if self.letters:
            rows = np.concatenate([rows, self.letter_rows()])
        source, unit, target, weight, word, form = rows[rows[:, 3] > -np.inf].T
        arcs, labels = np.empty(len(source), ARC), np.zeros(len(source), LABEL)
        arcs["unit"], arcs["target"], arcs["weight"] = unit, target, weight
        arcs["label"] = np.where(word == NO_LABEL, NO_LABEL, np.arange(len(arcs)))
        labels["word"], labels["form"] = word, form
        finals = np.full(self.final + 1, -np.inf, np.float32)
        finals[-1] = 0
        arcs, offsets = index_arcs(source.astype(np.int32), arcs, self.states)
        units = self.units
        return Graph(
            arcs, offsets, finals, labels, self.any_speech + 1, units.blank, units.boundary
        )


def _read_path(arcs: np.ndarray, words: Sequence[GivenWord]) -> list[AlignedWord]:
    pieces: list[list[tuple[int, int, int]]] = [[] for _ in words]
    for index, form, start, end in arcs[["word", "form", "start", "end"]].tolist():
        pieces[index].append((form, start, end))
    aligned: list[AlignedWord] = []
    for word, own in zip(words, pieces, strict=True):
        choices = [form for form, _, _ in own if form != _NO_CHOICE]
        if not choices:
            form = word.letters
        elif choices[0] >= len(MARKS):
            form = list(word.forms)[choices[0] - len(MARKS)]
        else:
            form = join_marks(word.letters, choices)
        if own and own[0][1] >= 0:
            aligned.append(AlignedWord(form, own[0][1], own[-1][2]))
        else:  # a wildcard that absorbed nothing
            end = aligned[-1].end if aligned else 0
            aligned.append(AlignedWord(form, end, end))
    return aligned
