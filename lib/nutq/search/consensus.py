"""Confusion networks: a lattice as a row of slots, in each of which bare words compete."""

from __future__ import annotations

import numpy as np
from numba import njit

from nutq.search.lattice import SENTENCE_END, Lattice
from nutq.settings.search import Weights

ENTRY = np.dtype(
    [
        ("slot", "i4"),
        ("word", "i4"),  # an index into the lattice's classes
        ("arc", "i4"),  # the likeliest of its arcs
        ("posterior", "f8"),  # summed over its forms, times and histories
    ]
)


def confusion_network(lattice: Lattice, weights: Weights, scale: float = 1.0) -> np.ndarray:
    """Entries by slot, the likeliest first. What a slot's posteriors leave of 1 is for no word."""
    posteriors, _ = lattice.posteriors(weights, scale)
    words, classes = lattice.classes
    order = np.argsort(-posteriors, kind="stable")
    order = order[lattice.arcs["word"][order] != SENTENCE_END]
    pivots = _pivots(lattice.arcs, order, classes, lattice.node_frames)
    keys, first, index = np.unique(
        pivots * len(words) + classes[order], return_index=True, return_inverse=True
    )
    entries = np.empty(len(keys), ENTRY)
    entries["slot"] = np.unique(keys // len(words), return_inverse=True)[1]
    entries["word"], entries["arc"] = keys % len(words), order[first]
    entries["posterior"] = np.bincount(index, posteriors[order])
    return entries[np.lexsort((-entries["posterior"], entries["slot"]))]


def consensus(network: np.ndarray) -> np.ndarray:
    """The winner of each slot that is not likelier to be empty."""
    winners = network[np.diff(network["slot"], prepend=-1) > 0]
    return winners[winners["posterior"] > 1 - np.bincount(network["slot"], network["posterior"])]


def entry_words(lattice: Lattice, entries: np.ndarray) -> list[str]:
    return [lattice.classes[0][word] for word in entries["word"]]


@njit(cache=True, nogil=True)
def _pivots(
    arcs: np.ndarray, order: np.ndarray, classes: np.ndarray, node_frames: np.ndarray
) -> np.ndarray:
    """The slot of each arc in `order`, as a frame that all the slot's arcs cross.

    So no path has two arcs in one slot, and every path takes its slots in order. An arc joins the
    slot led by its own word, or else the one whose leader it overlaps most, or else leads its own.
    """
    leaders = np.full(node_frames[-1] + 1, -1)
    pivots = np.empty(len(order), np.int64)
    for place, i in enumerate(order):
        arc = arcs[i]
        pivot, best = (arc.start + arc.end - 1) // 2, 0
        for frame in range(node_frames[arc.source] + 1, arc.frame + 1):
            if leaders[frame] >= 0:
                leader = arcs[leaders[frame]]
                overlap = min(arc.end, leader.end) - max(arc.start, leader.start)
                if overlap > 0 and classes[leaders[frame]] == classes[i]:
                    overlap += len(leaders)
                if overlap > best:
                    pivot, best = frame, overlap
        if best == 0:
            leaders[pivot] = i
        pivots[place] = pivot
    return pivots
