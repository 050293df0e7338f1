"""The graph of every vowelling of given words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from nutq.lexicon.units import CharacterUnits, Units
from nutq.search.graph import ARC, EPSILON, LABEL, NO_LABEL, Graph, index_arcs
from nutq.text import MARKS

MISSED_BOUNDARY = -8.0  # the log weight of running two words together
WILDCARD = -1.0  # the log weight of each stretch of speech that a wildcard absorbs
NO_CHOICE = -1
_OWN_LETTER = -1
_BEFORE, _AFTER = 0, 1  # the first states of a letter's pattern


@dataclass(frozen=True)
class GivenWord:
    """A word and the ways in which it may be vowelled. One with no way that the units can spell,
    such as a number, is a wildcard: it absorbs any speech.

    Weights are logs, on the scale of the acoustic score.
    """

    letters: str
    mark_weights: np.ndarray | None = None  # (letters, 15), -inf if not allowed
    forms: Mapping[str, float] = field(default_factory=dict)  # each with its whole weight

    @property
    def letter_choices(self) -> int:
        return len(self.letters) * len(MARKS)


def vowelling_graph(words: Sequence[GivenWord], units: Units, exact: bool = False) -> Graph:
    """Every vowelling that the words allow. The graph has one more unit than `units`, which stands
    for any speech. An `exact` graph is a training target: it has a boundary between each two words
    and nowhere else, and no epsilons.

    A label's `word` is an index into `words`. Its `form` is 15 times a letter's place plus its mark
    class, or `letter_choices` plus an index into the word's forms, or -1 for a wildcard or a
    boundary.
    """
    builder = _Builder(len(words), units, exact)
    for index, word in enumerate(words):
        builder.add_word(index, word)
    return builder.graph()


def spells_by_letter(letters: str, units: Units) -> bool:
    return isinstance(units, CharacterUnits) and all(map(units.letter_ids.__contains__, letters))


class _Builder:
    """Word i begins in state i."""

    def __init__(self, words: int, units: Units, exact: bool) -> None:
        self.units, self.exact, self.words = units, exact, words
        self.final, self.states = words, words + 1
        self.any_speech = len(units.symbols)
        self.rows: list[tuple[int, int, int, float, int, int]] = []
        self.letters: list[tuple[int, int, int, int, int]] = []
        self.mark_weights: list[np.ndarray] = []
        if not exact:
            self.add_arc(0, units.boundary, 0, 0.0)

    def add_arc(
        self,
        source: int,
        unit: int,
        target: int,
        weight: float,
        word: int = NO_LABEL,
        form: int = NO_CHOICE,
    ) -> None:
        self.rows.append((source, unit, target, weight, word, form))

    def new_state(self) -> int:
        self.states += 1
        return self.states - 1

    def add_word(self, index: int, word: GivenWord) -> None:
        spellings = [
            (word.letter_choices + number, ids, weight + np.log(probability))
            for number, (form, weight) in enumerate(word.forms.items())
            for ids, probability in self.units.spell(form)
        ]
        by_letter = word.mark_weights is not None and spells_by_letter(word.letters, self.units)
        end = self.new_state() if by_letter or spellings else self.add_wildcard(index)
        if by_letter:
            self.add_letters(index, word, end)
        for form, ids, weight in spellings:
            state = index
            for unit in ids[:-1]:
                self.add_arc(state, unit, state := self.new_state(), weight)
                weight = 0.0
            self.add_arc(state, ids[-1], end, weight, index, form)
        if self.exact and index == self.words - 1:
            self.final = end
        else:
            self.add_arc(end, self.units.boundary, index + 1, 0.0, index)
        if not self.exact:
            self.add_arc(end, EPSILON, index + 1, MISSED_BOUNDARY)

    def add_wildcard(self, index: int) -> int:
        """In training it is free, so that nothing is learnt from the speech that it absorbs."""
        self.add_arc(index, self.any_speech, index, 0.0 if self.exact else WILDCARD, index)
        if self.exact:
            self.add_arc(index, self.units.boundary, index, 0.0)
        return index

    def add_letters(self, index: int, word: GivenWord, end: int) -> None:
        assert word.mark_weights is not None and isinstance(self.units, CharacterUnits)
        self.mark_weights.append(word.mark_weights.reshape(len(word.letters), len(MARKS)))
        before = index
        for place, letter in enumerate(word.letters):
            after = end if place == len(word.letters) - 1 else self.new_state()
            self.letters.append((before, after, self.units.letter_ids[letter], index, place))
            before = after

    def letter_rows(self) -> np.ndarray:
        """The arcs of all the letters at once, each a copy of one pattern."""
        assert isinstance(self.units, CharacterUnits)
        source, unit, target, mark = _letter_pattern(self.units.mark_spellings).T
        before, after, letter, word, place = np.array(self.letters).T[:, :, None]
        shape = len(self.letters), source.max() - _AFTER
        inner = self.states + np.arange(np.prod(shape)).reshape(shape)
        self.states += inner.size
        states, chooses = np.hstack([before, after, inner]), mark != NO_CHOICE
        columns = (
            states[:, source],
            np.where(unit == _OWN_LETTER, letter, unit),
            states[:, target],
            np.where(chooses, np.concatenate(self.mark_weights)[:, mark], 0),
            np.where(chooses, word, NO_LABEL),
            np.where(chooses, place * len(MARKS) + mark, NO_CHOICE),
        )
        return np.stack(columns, axis=2).reshape(-1, len(columns))

    def graph(self) -> Graph:
        rows = np.array(self.rows).reshape(-1, 6)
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


@cache
def _letter_pattern(mark_spellings: tuple[tuple[tuple[int, ...], ...], ...]) -> np.ndarray:
    """A tree of a letter with each of its marks: rows of source, unit, target and mark class."""
    states: dict[tuple[int, ...], int] = {}
    rows = []
    for mark, spellings in enumerate(mark_spellings):
        for spelling in spellings:
            ids, state = (_OWN_LETTER, *spelling), _BEFORE
            for count in range(1, len(ids)):
                target = states.setdefault(ids[:count], _AFTER + 1 + len(states))
                rows.append((state, ids[count - 1], state := target, NO_CHOICE))
            rows.append((state, ids[-1], _AFTER, mark))
    return np.array(list(dict.fromkeys(rows)))
