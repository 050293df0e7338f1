"""Replacing a lattice's LM scores with those of an n-gram model of any order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numba import njit

from nutq.lm.model import EOS, UNK, NgramArrays, NgramModel, start_state, step
from nutq.search.graph import ESCAPED
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice, weigh
from nutq.search.threads import in_threads
from nutq.settings.search import SearchSettings
from nutq.text import strip_daggers, strip_marks

UNLISTED_FORM = -12.0  # the log probability, given its class, of a form that the escape spelt


def rescore(
    lattice: Lattice, lm: NgramModel, settings: SearchSettings, bonuses: NgramModel | None = None
) -> Lattice:
    """A lattice whose classes and LM scores are exactly those of `lm`, plus any `bonuses`.

    The model takes the place of the graph, so any word that ends on a frame may be followed by any
    that begins there, and each sequence of forms and frames has just one path. That suits a
    decoding graph's lattices, but would let a grammar's leave the grammar.
    """
    arcs = _merge_by_frame(lattice.arcs)
    words = _model_words(arcs, lattice, lm)
    arcs["word"], arcs["lm"] = np.where(words == EOS, SENTENCE_END, words), 0
    arcs["pronunciation"][(arcs["form"] <= ESCAPED) & (words != UNK)] = UNLISTED_FORM
    if bonuses:
        unpruned = replace(settings, lattice_beam=np.inf)  # as the LM has yet to speak
        arcs = _add_scores(arcs, _model_words(arcs, lattice, bonuses), bonuses, unpruned)
        arcs = arcs.take(np.argsort(arcs["target"], kind="stable"))
        words = _model_words(arcs, lattice, lm)
    return Lattice(_add_scores(arcs, words, lm, settings), lattice.forms).pruned(settings)


def rescore_all(
    lattices: Iterable[Lattice], lm: NgramModel, settings: SearchSettings
) -> list[Lattice]:
    return list(in_threads(partial(rescore, lm=lm, settings=settings), lattices))


def model_word(model: NgramModel, form: str) -> int:
    """What a form counts as: itself if the model's words have marks, or else its letters."""
    ids = model.word_ids
    return ids.get(form) or ids.get(strip_daggers(form)) or ids.get(strip_marks(form), UNK)


def _model_words(arcs: np.ndarray, lattice: Lattice, model: NgramModel) -> np.ndarray:
    forms, index = np.unique(arcs["form"], return_inverse=True)
    words = [
        EOS if form == SENTENCE_END else model_word(model, lattice.forms[form])
        for form in forms.tolist()
    ]
    return np.array(words)[index]


def _add_scores(
    arcs: np.ndarray, words: np.ndarray, model: NgramModel, settings: SearchSettings
) -> np.ndarray:
    weights, beam = settings.weights, float(settings.lattice_beam)
    scores = weigh(arcs, weights)
    return _expand(
        arcs, words, scores, model.arrays, float(weights.lm), beam, settings.max_histories
    )


def _merge_by_frame(arcs: np.ndarray) -> np.ndarray:
    """One node for each frame, and the best arc for each form between two; sorted by target."""
    node_of_frame = np.unique(arcs["frame"], return_inverse=True)[1] + 1
    merged = np.zeros(arcs["target"].max() + 1, np.int32)
    merged[arcs["target"]] = node_of_frame
    source, target = merged[arcs["source"]], merged[arcs["target"]]
    keys = np.stack([arcs["form"], source, target])
    order = np.lexsort((-arcs["acoustic"] - arcs["pronunciation"], *keys))
    order = order[np.diff(keys[:, order], prepend=-2).any(axis=0)]
    arcs = arcs.take(order)
    arcs["source"], arcs["target"] = source[order], target[order]
    return arcs


@njit(cache=True, nogil=True)
def _expand(
    arcs: np.ndarray,
    lm_words: np.ndarray,
    scores: np.ndarray,
    lm: NgramArrays,
    lm_weight: float,
    beam: float,
    max_histories: int,
) -> np.ndarray:
    """Add the scores, splitting node n by LM state into the nodes `first[n]:first[n + 1]`."""
    first, states, best = [0, 1], [start_state(lm)], [0.0]
    expanded, count = np.empty(len(arcs), LATTICE_ARC), 0
    begin = 0
    while begin < len(arcs):
        end, ways = begin, 0
        while end < len(arcs) and arcs[end].target == arcs[begin].target:
            ways += first[arcs[end].source + 1] - first[arcs[end].source]
            end += 1

        origins, sources = np.empty(ways, np.int64), np.empty(ways, np.int64)
        next_states, log_probs, totals = np.empty(ways, np.int32), np.empty(ways), np.empty(ways)
        way = 0
        for i in range(begin, end):
            for source in range(first[arcs[i].source], first[arcs[i].source + 1]):
                log_probs[way], state = step(lm, states[source], lm_words[i])
                next_states[way] = 0 if lm_words[i] == EOS else state
                totals[way] = best[source] + scores[i] + lm_weight * log_probs[way]
                origins[way], sources[way] = i, source
                way += 1

        if count + ways > len(expanded):
            expanded = np.concatenate((expanded, np.empty(count + ways, LATTICE_ARC)))
        node_of = {-1: -1}
        for way in np.argsort(-totals):
            if next_states[way] not in node_of:
                if len(states) - first[-1] == max_histories:
                    continue
                node_of[next_states[way]] = len(states)
                states.append(next_states[way])
                best.append(totals[way])
            node = node_of[next_states[way]]
            if totals[way] >= best[node] - beam:
                expanded[count] = arcs[origins[way]]
                arc = expanded[count]
                arc.source, arc.target = sources[way], node
                arc.lm += log_probs[way]
                count += 1
        first.append(len(states))
        begin = end
    return expanded[:count]
