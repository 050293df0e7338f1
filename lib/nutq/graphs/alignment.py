"""Search constrained to given words: which vowelling of each was spoken, when, and how surely."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nutq.graphs.vowelling import NO_CHOICE, GivenWord, spells_by_letter, vowelling_graph
from nutq.lexicon.units import Units
from nutq.search.decoder import search_to_the_end
from nutq.search.forward_backward import forward_backward
from nutq.search.graph import NO_LABEL
from nutq.search.hlg import expand, labels_of
from nutq.settings.search import SearchSettings, Weights
from nutq.text import MARKS, allowed_marks, join_marks, split_marks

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


class TimedLetters(NamedTuple):
    form: str  # with the marks that were heard, where it had none and the units can tell
    edges: list[float]  # the frame at which each letter starts, then the word's end
    fit: float  # its path's probability against the audio's own best, for each letter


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


def align_letters(
    words: Sequence[str], units: Units, log_probs: np.ndarray
) -> list[TimedLetters] | None:
    """For normalized words, or None if they cannot fit the frames. Where the units do not spell a
    word letter by letter, its letters share its time evenly."""
    given = [_as_marked(word, units) for word in words]
    shortfalls = _with_any_speech(log_probs - log_probs.max(1, keepdims=True), units)
    if (lattice := search_to_the_end(vowelling_graph(given, units), shortfalls, _SEARCH)) is None:
        return None
    arcs, timed = lattice.best_path(_SEARCH.weights).arcs, []
    for index, (form, start, end) in enumerate(_read_path(arcs, given)):
        own, size = arcs[arcs["word"] == index], len(given[index].letters)
        starts = own["start"][own["form"] != NO_CHOICE]
        edges = np.append(starts, end) if len(starts) == size else np.linspace(start, end, size + 1)
        fit = float(np.exp(own["acoustic"].sum() / size))
        heard = units.writes_marks and given[index].mark_weights is not None
        timed.append(TimedLetters(form if heard else words[index], edges.tolist(), fit))
    return timed


def _as_marked(word: str, units: Units) -> GivenWord:
    letters, classes = split_marks(word)
    if not spells_by_letter(letters, units):
        return GivenWord(letters, forms={word: 0.0})
    allowed = np.array(allowed_marks(letters, classes, "partial"))[:, None]
    return GivenWord(letters, np.where(allowed >> np.arange(len(MARKS)) & 1, 0.0, -np.inf))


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
