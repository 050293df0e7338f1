"""A bigram of units, and graphs weighted by it: the two sides of MMI."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nutq.lexicon.units import Units
from nutq.search.graph import ARC, LABEL, NO_LABEL, Graph, index_arcs

_SMOOTHING = 0.1  # added to each count, so that every vowelling has a path in the denominator


def estimate_bigram(sentences: Iterable[Sequence[int]], units: Units) -> np.ndarray:
    """log P(column | row). The blank stands for the start and the end of an utterance."""
    counts = np.full((len(units.symbols),) * 2, _SMOOTHING)
    for ids in sentences:
        np.add.at(counts, ([units.blank, *ids], [*ids, units.blank]), 1)
    return np.log(counts / counts.sum(1, keepdims=True))


def any_units(units: Units) -> Graph:
    """Every sequence of units, at no cost."""
    spoken = [(unit, 0, 0.0, NO_LABEL) for unit in range(len(units.symbols)) if unit != units.blank]
    arcs, offsets = index_arcs(np.zeros(len(spoken), np.int32), np.array(spoken, ARC), 1)
    finals, labels = np.zeros(1, np.float32), np.zeros(0, LABEL)
    return Graph(arcs, offsets, finals, labels, len(units.symbols), units.blank, units.boundary)


def with_bigram(graph: Graph, bigram: np.ndarray) -> Graph:
    """The same paths of a graph without epsilons, with the bigram's weights added. Each state is
    split by the unit that led to it."""
    arrivals = graph.arcs["target"].astype(np.int64) * len(bigram) + graph.arcs["unit"]
    places, numbers = np.unique(np.concatenate([[graph.blank], arrivals]), return_inverse=True)
    states, last = np.divmod(places, len(bigram))
    leaving = np.diff(graph.offsets)[states]
    offsets = np.concatenate([[0], np.cumsum(leaving)]).astype(np.int32)
    copied = np.arange(offsets[-1]) + np.repeat(graph.offsets[states] - offsets[:-1], leaving)
    arcs = graph.arcs[copied]
    arcs["target"] = numbers[1:][copied]
    arcs["weight"] += bigram[np.repeat(last, leaving), arcs["unit"]]
    finals = np.full(len(graph.offsets), -np.inf, np.float32)
    finals[: len(graph.finals)] = graph.finals
    finals = finals[states] + bigram[last, graph.blank].astype(np.float32)
    return replace(graph, arcs=arcs, offsets=offsets, finals=finals)
