"""Search constrained to given words: which vowelling of each was spoken, when, and how surely."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nutq.graphs.vowelling import NO_CHOICE, GivenWord, vowelling_graph
from nutq.lexicon.units import Units
from nutq.search.decoder import search_to_the_end
from nutq.search.forward_backward import forward_backward
from nutq.search.graph import NO_LABEL
from nutq.search.hlg import expand, labels_of
from nutq.settings.search import SearchSettings, Weights
from nutq.text import MARKS, join_marks, split_marks

_SEARCH = SearchSettings(
    beam=60.0, unit_beam=np.inf, max_active=500, lattice_beam=0.0, weights=Weights(1.0, 1.0, 0.0)
)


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
    if (lattice := search_to_the_end(graph, _with_any_speech(log_probs, units), _SEARCH)) is None:
        return None
    path = lattice.best_path(_SEARCH.weights)
    return Alignment(_read_path(path.arcs, words), path.acoustic, path.score)


def mark_posteriors(
    words: Sequence[GivenWord], units: Units, log_probs: np.ndarray
) -> list[np.ndarray]:
    """For each word, (letters, 15): the probability of each class, summed over all paths. A
    wildcard's rows are zero, as are all if the words cannot fit the frames."""
    graph = vowelling_graph(words, units)
    hlg = expand(graph)
    uses = forward_backward(hlg, _with_any_speech(log_probs, units)).arcs
    labels = labels_of(graph, hlg)
    taken = (labels != NO_LABEL) & (uses > 0)
    posteriors = [np.zeros((len(word.letters), len(MARKS))) for word in words]
    for (index, choice, _), use in zip(
        graph.labels[labels[taken]].tolist(), uses[taken], strict=True
    ):
        if choice >= (marks := posteriors[index]).size:
            marks[np.arange(len(marks)), split_marks(_whole_form(words[index], choice))[1]] += use
        elif choice != NO_CHOICE:
            marks.flat[choice] += use
    return posteriors


def _with_any_speech(log_probs: np.ndarray, units: Units) -> np.ndarray:
    return np.column_stack([log_probs, np.delete(log_probs, units.blank, axis=1).max(axis=1)])


def _whole_form(word: GivenWord, choice: int) -> str:
    return list(word.forms)[choice - word.letter_choices]


def _read_path(arcs: np.ndarray, words: Sequence[GivenWord]) -> list[AlignedWord]:
    pieces: list[list[tuple[int, int, int]]] = [[] for _ in words]
    for index, form, start, end in arcs[["word", "form", "start", "end"]].tolist():
        pieces[index].append((form, start, end))
    aligned: list[AlignedWord] = []
    for word, own in zip(words, pieces, strict=True):
        choices = [form for form, _, _ in own if form != NO_CHOICE]
        if not choices:
            form = word.letters
        elif choices[0] >= word.letter_choices:
            form = _whole_form(word, choices[0])
        else:
            form = join_marks(word.letters, [choice % len(MARKS) for choice in choices])
        if own and own[0][1] >= 0:
            aligned.append(AlignedWord(form, own[0][1], own[-1][2]))
        else:  # a wildcard that absorbed nothing
            end = aligned[-1].end if aligned else 0
            aligned.append(AlignedWord(form, end, end))
    return aligned
