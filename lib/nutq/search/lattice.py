"""The one lattice type, with its best path, its posteriors and its pruning."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numba import njit

from nutq.lm.model import UNK
from nutq.search.graph import ESCAPED
from nutq.settings.search import SearchSettings, Weights
from nutq.text import strip_marks

SENTENCE_END = -1
LATTICE_ARC = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("frame", "i4"),  # where the target stands; `acoustic` covers all frames since the source
        ("word", "i4"),  # the class, or SENTENCE_END
        ("form", "i4"),  # the graph's; ESCAPED or lower if the escape spelt it
        ("start", "i4"),  # the word's units lie in the frames start:end
        ("end", "i4"),
        ("acoustic", "f4"),
        ("lm", "f4"),
        ("pronunciation", "f4"),
    ]
)


@dataclass(frozen=True)
class Lattice:
    """Word arcs with unweighted scores, in natural logs.

    Node 0 is the start, and the arcs into a node come before the arcs out of it. Every path ends
    with a SENTENCE_END arc into the last node, which holds the scores after its last word.
    """

    arcs: np.ndarray  # LATTICE_ARC
    forms: Mapping[int, str] = field(default_factory=dict)  # the spellings of the arcs' forms

    @cached_property
    def classes(self) -> tuple[list[str], np.ndarray]:
        """The bare words, the first being "" for SENTENCE_END, and each arc's index into them."""
        forms, index = np.unique(self.arcs["form"], return_inverse=True)
        ids = {"": 0}
        bare = (strip_marks(self.forms.get(form, "")) for form in forms.tolist())
        classes = np.array([ids.setdefault(word, len(ids)) for word in bare])
        return list(ids), classes[index]

    @cached_property
    def node_frames(self) -> np.ndarray:
        frames = np.full(self.arcs["target"][-1] + 1, -1)
        frames[self.arcs["target"]] = self.arcs["frame"]
        return frames

    def best_path(self, weights: Weights) -> Hypothesis:
        scores, best_in = _forward(self.arcs, weigh(self.arcs, weights))
        return Hypothesis(self, _trace_back(self.arcs, best_in), float(scores[-1]))

    def posteriors(self, weights: Weights, scale: float = 1.0) -> tuple[np.ndarray, float]:
        """Each arc's share of all paths, and the log of their total. `scale` multiplies scores."""
        return _forward_backward(self.arcs, scale * weigh(self.arcs, weights))

    def pruned(self, settings: SearchSettings) -> Lattice:
        arcs, _ = prune(self.arcs, self.arcs["target"][-1:], settings)
        return Lattice(arcs, self.forms)


@dataclass(frozen=True)
class Hypothesis:
    lattice: Lattice
    path: np.ndarray  # indices of the lattice's arcs, the SENTENCE_END arc included
    score: float  # the weighted sum

    @property
    def arcs(self) -> np.ndarray:
        """One for each word."""
        return self.lattice.arcs[self.path[:-1]]

    @property
    def acoustic(self) -> float:
        """Over all frames."""
        return float(self.lattice.arcs["acoustic"][self.path].sum(dtype="f8"))

    @property
    def text(self) -> str:
        forms = self.lattice.arcs["form"][self.path[:-1]].tolist()
        return " ".join(map(self.lattice.forms.__getitem__, forms))


def weigh(arcs: np.ndarray, weights: Weights) -> np.ndarray:
    known = float(weights.pronunciation), float(weights.word)
    unknown = float(weights.lm * weights.spelling), float(weights.word + weights.escape)
    return _weigh(arcs, float(weights.lm), known, unknown)


def prune(
    arcs: np.ndarray, ends: np.ndarray, settings: SearchSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The arcs on paths within the lattice beam of the best to any of `ends`, and the new `ends`.

    The beam narrows as far as the limit on arcs requires; the best path to each end always stays.
    """
    if len(arcs) == 0:
        return arcs, ends
    limit = settings.max_arcs_per_frame * (int(arcs["frame"][-1]) + 1)
    scores = weigh(arcs, settings.weights)
    kept, renumbered = _prune(arcs, scores, ends.copy(), float(settings.lattice_beam), limit)
    return kept, renumbered[ends]


@njit(cache=True, nogil=True)
def _weigh(
    arcs: np.ndarray, lm: float, known: tuple[float, float], unknown: tuple[float, float]
) -> np.ndarray:
    scores = np.empty(len(arcs))
    for i, arc in enumerate(arcs):
        pronunciation, bonus = unknown if arc.form <= ESCAPED and arc.word == UNK else known
        scores[i] = arc.acoustic + lm * arc.lm + pronunciation * arc.pronunciation
        if arc.word != SENTENCE_END:
            scores[i] += bonus
    return scores


@njit(cache=True, nogil=True)
def _forward(arcs: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the score of the best path to it and the last arc of that path."""
    nodes = arcs["target"].max() + 1
    best, best_in = np.zeros(nodes), np.full(nodes, -1)
    for i, arc in enumerate(arcs):
        score = best[arc.source] + scores[i]
        if best_in[arc.target] < 0 or score > best[arc.target]:
            best[arc.target], best_in[arc.target] = score, i
    return best, best_in


@njit(cache=True, nogil=True)
def _forward_backward(arcs: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, float]:
    nodes = arcs[-1].target + 1
    before, after = np.full(nodes, -np.inf), np.full(nodes, -np.inf)
    before[0] = after[-1] = 0.0
    for i, arc in enumerate(arcs):
        before[arc.target] = np.logaddexp(before[arc.target], before[arc.source] + scores[i])
    posteriors = np.empty(len(arcs))
    for i in range(len(arcs) - 1, -1, -1):
        arc = arcs[i]
        onward = scores[i] + after[arc.target]
        after[arc.source] = np.logaddexp(after[arc.source], onward)
        posteriors[i] = np.exp(before[arc.source] + onward - before[-1])
    return posteriors, before[-1]


@njit(cache=True, nogil=True)
def _trace_back(arcs: np.ndarray, best_in: np.ndarray) -> np.ndarray:
    path = [best_in[-1]]
    while arcs[path[-1]].source != 0:
        path.append(best_in[arcs[path[-1]].source])
    return np.array(path[::-1])


@njit(cache=True, nogil=True)
def _prune(
    arcs: np.ndarray, scores: np.ndarray, ends: np.ndarray, beam: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    best, best_in = _forward(arcs, scores)
    node_loss, arc_loss = np.full(len(best), np.inf), np.empty(len(arcs))
    wanted = np.zeros(len(best), np.bool_)
    for node in ends:
        node_loss[node], wanted[node] = 0.0, True
    for i in range(len(arcs) - 1, -1, -1):
        arc = arcs[i]
        arc_loss[i] = node_loss[arc.target] + (best[arc.target] - (best[arc.source] + scores[i]))
        node_loss[arc.source] = min(node_loss[arc.source], arc_loss[i])
    within = arc_loss[arc_loss < beam]
    if len(within) > limit:
        beam = np.sort(within)[limit]

    keep = np.zeros(len(arcs), np.bool_)
    for i in range(len(arcs) - 1, -1, -1):
        arc = arcs[i]
        if wanted[arc.target] and (arc_loss[i] < beam or best_in[arc.target] == i):
            keep[i] = wanted[arc.source] = True
    kept, renumbered = arcs[keep], np.cumsum(wanted) - 1
    for arc in kept:
        arc.source, arc.target = renumbered[arc.source], renumbered[arc.target]
    return kept, renumbered
