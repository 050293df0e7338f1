"""The CPU engine: frame-synchronous token passing, with CTC's blank and repeat rules built in.

A token is the best way to be in a state having just emitted a unit (or the blank). Tokens that
take a labelled arc into the same place on the same frame meet at a lattice node.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from nutq.search.graph import EPSILON, ESCAPED, NO_LABEL
from nutq.search.lattice import LATTICE_ARC
from nutq.search.trail import STEP, extend

TOKEN = np.dtype(
    [
        ("score", "f8"),
        ("state", "i4"),
        ("unit", "i4"),
        ("node", "i4"),  # the lattice node at which its word began
        ("acoustic", "f4"),  # since that node
        ("weight", "f4"),  # the graph's, since that node
        ("start", "i4"),
        ("end", "i4"),
        ("bucket", "i4"),  # its place in the hash table
        ("step", "i4"),  # what it has spelt in the escape
        ("arc", "i4"),  # the escape's arc that it took on this frame, or -1
    ]
)
NOT_STARTED = -1
_NEW_NODE = -1
_ROOM = 8  # a frame may make this many times max_active tokens before they are pruned
_BINS = 256


class Limits(NamedTuple):
    beam: float
    unit_beam: float
    lattice_beam: float
    max_active: int
    graph_scale: float
    word_bonus: float


@njit(cache=True, nogil=True)
def advance(
    arcs: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    blank: int,
    boundary: int,
    escape: tuple[int, int],
    log_probs: np.ndarray,
    frame: int,
    last_frame: int,
    tokens: np.ndarray,
    old_trail: np.ndarray,
    nodes: int,
    max_words: int,
    limits: Limits,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Pass tokens on from `frame` up to `last_frame`, or until `max_words` lattice arcs or steps
    of the trail are made.

    Returns the tokens, the trail, the new lattice arcs (whose new nodes count from `nodes`) and
    the frame.
    """
    capacity = max(_ROOM * limits.max_active, len(tokens))
    old, new = np.empty(capacity, TOKEN), np.empty(capacity, TOKEN)
    table = np.full(1 << int(np.log2(capacity) + 2), -1, np.int32)
    words = np.empty(max_words + capacity, LATTICE_ARC)
    word_scores = np.empty(capacity)
    emissions = np.empty(log_probs.shape[1], np.float32)
    active, word_count = len(tokens), 0
    for i in range(active):
        old[i] = tokens[i]
    steps, max_steps = len(old_trail), len(old_trail) + max_words
    trail = np.empty(max_steps + capacity, STEP)
    for i in range(steps):
        trail[i] = old_trail[i]

    # A closure, since passing the arrays would spend a third of the time on counting references.
    def place(state: int, unit: int, count: int) -> tuple[int, int]:
        """The slot of a new token, made if need be (-1: no room), and the number of new tokens."""
        mask = len(table) - 1
        bucket = ((state * 2654435761 + unit * 40503001) >> 9) & mask
        slot = table[bucket]
        while slot >= 0 and (new[slot].state != state or new[slot].unit != unit):
            bucket = (bucket + 1) & mask
            slot = table[bucket]
        if slot < 0 and count < capacity:
            slot = table[bucket] = count
            made = new[slot]
            made.score, made.state, made.unit, made.bucket = -np.inf, state, unit, bucket
            count += 1
        return slot, count

    while frame < last_frame and word_count < max_words and steps < max_steps:
        loudest, length = _read_frames(log_probs[frame:last_frame], blank, limits, emissions)
        floor, beam = _floor(old[:active], limits)
        count, ended = 0, 0
        best = old[0].score + emissions[blank]

        for i in range(active):
            token = old[i]
            if token.score < floor:
                continue

            for repeats in range(1 if token.unit == blank else 2):
                unit = token.unit if repeats else blank
                score = token.score + emissions[unit]
                if score > best - beam:
                    slot, count = place(token.state, unit, count)
                    if slot >= 0 and score > new[slot].score:
                        best = max(best, score)
                        heir = new[slot]
                        heir.score, heir.node, heir.weight = score, token.node, token.weight
                        heir.acoustic = token.acoustic + emissions[unit]
                        heir.start, heir.step, heir.arc = token.start, token.step, -1
                        heir.end = frame + 1 if repeats and unit != boundary else token.end

            if token.score + loudest <= best - beam:
                continue
            escaping = escape[0] <= token.state < escape[1]
            for index in range(offsets[token.state], offsets[token.state + 1]):
                arc = arcs[index]
                unit = arc.unit
                if unit == EPSILON or unit == token.unit:
                    continue
                score = token.score + emissions[unit] + limits.graph_scale * arc.weight
                if arc.label != NO_LABEL:
                    score += limits.word_bonus
                state, weight = arc.target, token.weight + arc.weight
                while score > best - beam:  # once for the arc, and again for each epsilon after it
                    slot, count = place(state, unit, count)
                    if slot < 0:
                        break
                    heir = new[slot]
                    acoustic = token.acoustic + emissions[unit]
                    start, end = token.start, token.end
                    if unit != boundary:
                        start, end = frame if start == NOT_STARTED else start, frame + 1
                    if arc.label == NO_LABEL:
                        if score > heir.score:
                            heir.score, heir.node, heir.weight = score, token.node, weight
                            heir.acoustic, heir.start, heir.end = acoustic, start, end
                            heir.step, heir.arc = token.step, index if escaping else -1
                    elif score > heir.score - limits.lattice_beam and ended < capacity:
                        word, label = words[word_count + ended], labels[arc.label]
                        word.source, word.target, word.frame = token.node, slot, frame
                        word.word, word.form = label.word, label.form
                        word.start, word.end, word.acoustic = start, end, acoustic
                        word.pronunciation = label.pronunciation
                        if escaping:
                            word.form = ESCAPED - token.step
                            word.pronunciation += trail[token.step].weight + arc.weight
                        word.lm = weight - word.pronunciation
                        word_scores[ended] = score
                        ended += 1
                        if score > heir.score:
                            heir.score, heir.node, heir.weight = score, _NEW_NODE, 0.0
                            heir.acoustic, heir.start, heir.end = 0.0, NOT_STARTED, end
                            heir.step, heir.arc = 0, -1
                    best = max(best, heir.score)

                    first = offsets[state]
                    if first == offsets[state + 1] or arcs[first].unit != EPSILON:
                        break
                    state = arcs[first].target
                    weight += arcs[first].weight
                    score += limits.graph_scale * arcs[first].weight

        kept, nodes = _join_words(
            words[word_count:], word_scores[:ended], new, nodes, best - beam, limits.lattice_beam
        )
        word_count += kept
        active = _collect(new[:count], table, best - beam, old)
        steps = extend(trail, steps, old[:active], arcs)
        frame += length
    return old[:active].copy(), trail[:steps], words[:word_count], frame


@njit(cache=True, nogil=True)
def _read_frames(
    log_probs: np.ndarray, blank: int, limits: Limits, emissions: np.ndarray
) -> tuple[float, int]:
    """Fill `emissions` from the first frame, or from a whole run in which only the blank lives.

    Returns the best score of a unit other than the blank, and the number of frames read.
    """
    emissions[:] = -np.inf
    emissions[blank] = 0.0
    for length, row in enumerate(log_probs):
        loudest = -np.inf
        for unit in range(len(row)):
            if unit != blank and row[unit] > loudest:
                loudest = row[unit]
        floor = max(loudest, row[blank]) - limits.unit_beam
        if loudest <= floor:
            emissions[blank] += row[blank]
        elif length > 0:
            return -np.inf, length
        else:
            for unit in range(len(row)):
                if row[unit] > floor or unit == blank:
                    emissions[unit] = row[unit]
            return loudest, 1
    return -np.inf, len(log_probs)


@njit(cache=True, nogil=True)
def _floor(tokens: np.ndarray, limits: Limits) -> tuple[float, float]:
    """The score that about max_active tokens reach, and the beam to use on the next frame."""
    if len(tokens) <= limits.max_active:
        return -np.inf, limits.beam
    best = tokens[0].score
    width = (best - tokens["score"].min()) / _BINS + 1e-9
    histogram = np.zeros(_BINS + 1, np.int64)
    for token in tokens:
        histogram[int((best - token.score) / width)] += 1
    bins, count = 0, 0
    while count < limits.max_active:
        count += histogram[bins]
        bins += 1
    return best - bins * width, min(limits.beam, bins * width + 0.5)


@njit(cache=True, nogil=True)
def _join_words(
    words: np.ndarray,
    scores: np.ndarray,
    tokens: np.ndarray,
    nodes: int,
    floor: float,
    lattice_beam: float,
) -> tuple[int, int]:
    """Give a node to each token that a word end has won, and keep the word ends that lead there."""
    first_new, kept = nodes, 0
    for i, score in enumerate(scores):
        token = tokens[words[i].target]
        if token.score < floor or score < token.score - lattice_beam:
            continue
        if token.node == _NEW_NODE:
            token.node = nodes
            nodes += 1
        if token.node >= first_new:
            words[kept] = words[i]
            words[kept].target = token.node
            kept += 1
    return kept, nodes


@njit(cache=True, nogil=True)
def _collect(tokens: np.ndarray, table: np.ndarray, floor: float, survivors: np.ndarray) -> int:
    """Empty the table and copy the tokens above the floor, the best first: it sets the beam."""
    count = 0
    for i in range(len(tokens)):
        token = tokens[i]
        table[token.bucket] = -1
        if token.score >= floor and token.score > -np.inf:
            if count > 0 and token.score > survivors[0].score:
                survivors[count] = survivors[0]
                survivors[0] = token
            else:
                survivors[count] = token
            count += 1
    return count
