"""The one lattice type, with its best path, its pruning and its files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numba import njit

from nutq.settings.search import SearchSettings, Weights

SENTENCE_END = -1
LATTICE_ARC = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("frame", "i4"),  # where the target stands; `acoustic` covers all frames since the source
        ("word", "i4"),  # the class, or SENTENCE_END
        ("form", "i4"),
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

    def best_path(self, weights: Weights) -> Hypothesis:
        scores, best_in = _forward(self.arcs, weigh(self.arcs, weights))
        path = self.arcs[_trace_back(self.arcs, best_in)]
        return Hypothesis(path[:-1], float(scores[-1]), float(path["acoustic"].sum(dtype="f8")))

    def pruned(self, settings: SearchSettings) -> Lattice:
        arcs, _ = prune(self.arcs, self.arcs["target"][-1:], settings)
        return Lattice(arcs)


@dataclass(frozen=True)
class Hypothesis:
    arcs: np.ndarray  # LATTICE_ARC, one for each word
    score: float  # the weighted sum
    acoustic: float  # over all frames


def weigh(arcs: np.ndarray, weights: Weights) -> np.ndarray:
    return _weigh(arcs, float(weights.lm), float(weights.pronunciation), float(weights.word))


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


def save_lattices(path: str | Path, lattices: Mapping[str, Lattice]) -> None:
    arcs = [lattice.arcs for lattice in lattices.values()]
    with open(path, "wb") as file:
        np.savez(
            file,
            ids=np.array(list(lattices), str),
            offsets=np.cumsum([0, *map(len, arcs)]),
            arcs=np.concatenate([np.empty(0, LATTICE_ARC), *arcs]),
        )


def load_lattices(path: str | Path) -> dict[str, Lattice]:
    with np.load(path) as file:
        ids, offsets, arcs = file["ids"].tolist(), file["offsets"], file["arcs"]
    return {id_: Lattice(arcs[offsets[i] : offsets[i + 1]]) for i, id_ in enumerate(ids)}


@njit(cache=True, nogil=True)
def _weigh(arcs: np.ndarray, lm: float, pronunciation: float, word: float) -> np.ndarray:
    scores = np.empty(len(arcs))
    for i, arc in enumerate(arcs):
        scores[i] = arc.acoustic + lm * arc.lm + pronunciation * arc.pronunciation
        if arc.word != SENTENCE_END:
            scores[i] += word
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
