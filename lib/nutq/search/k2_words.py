"""From k2's lattice, which has an arc for each frame, to a lattice of words."""

from __future__ import annotations

import numpy as np
from numba import njit

from nutq.search.decoder import named_lattice
from nutq.search.graph import ESCAPED, NO_LABEL, Graph
from nutq.search.hlg import FINAL, NO_ORIGIN, labels_of
from nutq.search.kernel import NOT_STARTED, TOKEN
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice
from nutq.search.trail import STEP, spelt
from nutq.settings.search import SearchSettings


def word_lattice(
    graph: Graph,
    taken: np.ndarray,
    scores: np.ndarray,
    frames: np.ndarray,
    settings: SearchSettings,
) -> Lattice:
    """`taken` are arcs of HLG in order of frame, with the lattice's states as source and target,
    and `scores` are their weighted graph scores.

    As in the CPU engine, paths that meet inside a word keep only the better start.
    """
    labels, escape = labels_of(graph, taken), graph.escape_states
    ends_word = (labels != NO_LABEL) | (taken["unit"] == FINAL)
    depth, best_in = _best_arrivals(taken, scores, frames)
    arcs, trail = _join(
        taken,
        labels,
        ends_word,
        depth,
        best_in,
        frames,
        graph.arcs,
        graph.labels,
        graph.boundary,
        graph.blank,
        (graph.offsets[escape.start], graph.offsets[escape.stop]),
    )
    arcs = Lattice(arcs).pruned(settings).arcs
    return named_lattice(graph, arcs, spelt(trail, arcs["form"]))


@njit(cache=True, nogil=True)
def _best_arrivals(
    taken: np.ndarray, scores: np.ndarray, frames: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each state, the number of frames before it, and the last arc of its best path."""
    states = taken["target"].max() + 1
    depth, best, best_in = np.zeros(states, np.int32), np.zeros(states), np.full(states, -1)
    for i, arc in enumerate(taken):
        score = best[arc.source] + scores[i]
        if arc.unit != FINAL:
            score += frames[depth[arc.source], arc.unit]
        if best_in[arc.target] < 0 or score > best[arc.target]:
            depth[arc.target] = depth[arc.source] + 1
            best[arc.target], best_in[arc.target] = score, i
    return depth, best_in


@njit(cache=True, nogil=True)
def _join(
    taken: np.ndarray,
    label_ids: np.ndarray,
    ends_word: np.ndarray,
    depth: np.ndarray,
    best_in: np.ndarray,
    frames: np.ndarray,
    graph_arcs: np.ndarray,
    labels: np.ndarray,
    boundary: int,
    blank: int,
    escape_arcs: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """Word arcs between the states that a word's end has won, and the trail of the escape."""
    is_node = (best_in >= 0) & ends_word[best_in]
    node_of = np.cumsum(is_node)
    tokens, trail = np.zeros(len(depth), TOKEN), np.zeros(len(depth), STEP)  # both by state
    tokens["start"][:] = NOT_STARTED
    words, count = np.empty(ends_word.sum(), LATTICE_ARC), 0
    for i, arc in enumerate(taken):
        token, heir, frame = tokens[arc.source], tokens[arc.target], depth[arc.source]
        acoustic = token.acoustic + (0 if arc.unit == FINAL else frames[frame, arc.unit])
        weight, start, end = token.weight + arc.weight, token.start, token.end
        if arc.unit != blank and arc.unit != boundary and arc.unit != FINAL:
            end = frame + 1
            if start == NOT_STARTED and arc.origin != NO_ORIGIN:
                start = frame
        escaping = escape_arcs[0] <= arc.origin < escape_arcs[1]
        spelling = trail[token.step].weight + graph_arcs[arc.origin].weight if escaping else 0

        if ends_word[i] and is_node[arc.target]:
            word, count = words[count], count + 1
            word.source, word.target, word.frame = token.node, node_of[arc.target], frame
            word.start, word.end, word.acoustic = start, end, acoustic
            if arc.unit == FINAL:
                word.word = word.form = SENTENCE_END
                word.start, word.pronunciation = end, 0
            else:
                label = labels[label_ids[i]]
                word.word = label.word
                word.form = ESCAPED - token.step if escaping else label.form
                word.pronunciation = label.pronunciation + spelling
            word.lm = weight - word.pronunciation
        if best_in[arc.target] != i:
            continue
        heir.node, heir.end = node_of[arc.target], end
        if not ends_word[i]:
            heir.node, heir.acoustic, heir.weight = token.node, acoustic, weight
            heir.start, heir.step = start, token.step
            if escaping:
                step, heir.step = trail[arc.target], arc.target
                step.before, step.unit, step.weight = token.step, arc.unit, spelling
    return words[:count], trail
