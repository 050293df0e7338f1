"""HLG: a graph with CTC's blanks and repeats written out, for searches that do not know them."""

from __future__ import annotations

import numpy as np
from numba import njit

from nutq.search.graph import EPSILON, NO_LABEL, Graph

FINAL = -1
NO_ORIGIN = -1
HLG_ARC = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("unit", "i4"),
        ("weight", "f4"),
        ("origin", "i4"),  # the graph's arc; blanks, repeats and final arcs have none
    ]
)


def expand(graph: Graph) -> np.ndarray:
    """Arcs sorted by source, each of which takes one frame. State 0 is the start.

    A state stands for one of the graph's and the unit last emitted. There are no epsilons: as in
    the CPU engine, an arc has a copy for each epsilon after it. As k2 wants, a final weight is an
    arc with the unit FINAL into the last state.
    """
    arcs, finals = _without_epsilons(graph)
    arrivals = arcs["target"].astype(np.int64) * graph.unit_count + arcs["unit"]
    rests = np.arange(len(finals)) * graph.unit_count + graph.blank
    places, numbers = np.unique(np.concatenate([rests, arrivals]), return_inverse=True)
    arcs["target"] = numbers[len(rests) :]
    offsets = np.concatenate([[0], np.cumsum(np.bincount(arcs["source"], minlength=len(finals)))])
    states, units = np.divmod(places, graph.unit_count)
    return _write_out(states, units, numbers[: len(rests)], arcs, offsets, finals, graph.blank)


def labels_of(graph: Graph, hlg: np.ndarray) -> np.ndarray:
    labels = np.full(len(hlg), NO_LABEL, np.int32)
    has_origin = hlg["origin"] != NO_ORIGIN
    labels[has_origin] = graph.arcs["label"][hlg["origin"][has_origin]]
    return labels


def _without_epsilons(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Arcs and final weights. States move up by one, to make room for a new start."""
    finals = np.full(len(graph.offsets), -np.inf, np.float32)
    finals[1 : len(graph.finals) + 1] = graph.finals
    arcs = np.empty(len(graph.arcs), HLG_ARC)
    arcs["source"] = np.repeat(np.arange(1, len(finals)), np.diff(graph.offsets))
    arcs["target"], arcs["origin"] = graph.arcs["target"] + 1, np.arange(len(arcs))
    arcs["unit"], arcs["weight"] = graph.arcs["unit"], graph.arcs["weight"]
    epsilons, arcs = arcs[arcs["unit"] == EPSILON], arcs[arcs["unit"] != EPSILON]
    next_state, next_weight = np.zeros(len(finals), np.int32), np.zeros_like(finals)
    next_state[epsilons["source"]] = epsilons["target"]
    next_weight[epsilons["source"]] = epsilons["weight"]

    parts, state, weight = [arcs], 1, 0.0
    while state:
        opening = arcs[arcs["source"] == state]
        opening["source"], opening["weight"] = 0, opening["weight"] + weight
        parts.append(opening)
        finals[0] = max(finals[0], weight + finals[state])
        state, weight = next_state[state], weight + next_weight[state]

    copies = np.concatenate(parts)
    while len(copies := copies[next_state[copies["target"]] > 0]):
        copies["weight"] += next_weight[copies["target"]]
        copies["target"] = next_state[copies["target"]]
        parts.append(copies)
    arcs = np.concatenate(parts)
    return arcs.take(np.argsort(arcs["source"], kind="stable")), finals


@njit(cache=True, nogil=True)
def _write_out(
    states: np.ndarray,
    units: np.ndarray,
    after_blank: np.ndarray,
    arcs: np.ndarray,
    offsets: np.ndarray,
    finals: np.ndarray,
    blank: int,
) -> np.ndarray:
    written = np.empty((np.diff(offsets)[states] + 3).sum(), HLG_ARC)

    def write(at: int, source: int, target: int, unit: int, weight: float, origin: int) -> int:
        arc = written[at]
        arc.source, arc.target, arc.unit = source, target, unit
        arc.weight, arc.origin = weight, origin
        return at + 1

    count = 0
    for source, state in enumerate(states):
        if finals[state] > -np.inf:
            count = write(count, source, len(states), FINAL, finals[state], NO_ORIGIN)
        count = write(count, source, after_blank[state], blank, 0.0, NO_ORIGIN)
        if units[source] != blank:
            count = write(count, source, source, units[source], 0.0, NO_ORIGIN)
        for arc in arcs[offsets[state] : offsets[state + 1]]:
            if arc.unit != units[source]:
                count = write(count, source, arc.target, arc.unit, arc.weight, arc.origin)
    return written[:count]
