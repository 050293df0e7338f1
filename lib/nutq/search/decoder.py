"""Posteriors and a graph to a lattice."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nutq.errors import UserError
from nutq.search.graph import EPSILON, ESCAPED, Graph
from nutq.search.kernel import NOT_STARTED, TOKEN, Limits, advance
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice, prune
from nutq.search.trail import STEP, compact, spelt
from nutq.settings.search import SearchSettings

_ARCS_BETWEEN_PRUNINGS = 1 << 16
_LOWEST_LOG_PROB = -1e4  # stands for probability zero, so that some path always lives


def penalize_blank(log_probs: np.ndarray, blank: int, penalty: float) -> np.ndarray:
    """Posteriors with lower odds of the blank. A CTC model gives it whatever it is unsure of, so
    without this the search drops sounds and favours short words."""
    blanks = log_probs[:, blank : blank + 1]
    penalized = log_probs - np.log1p(np.exp(blanks.clip(max=0)) * float(np.expm1(-penalty)))
    penalized[:, blank] -= penalty
    return penalized


def decode(graph: Graph, log_probs: np.ndarray, settings: SearchSettings) -> Lattice:
    """The lattice of (frames, units) log probabilities.

    If no path in the beam ends with a whole word, the unfinished word is left out.
    """
    return search(graph, log_probs, settings)[0]


def search(graph: Graph, log_probs: np.ndarray, settings: SearchSettings) -> tuple[Lattice, bool]:
    """The lattice, and whether its paths end in final states of the graph."""
    frames = close_utterance(graph, log_probs)
    limits = Limits(
        float(settings.beam),
        float(settings.unit_beam),
        float(settings.lattice_beam),
        settings.max_active,
        float(settings.weights.lm),
        float(settings.weights.word),
    )
    tokens, arcs = _start_tokens(graph, limits.graph_scale), np.empty(0, LATTICE_ARC)
    trail, frame = np.zeros(1, STEP), 0
    while frame < len(frames):
        arcs, tokens["node"] = prune(arcs, tokens["node"], settings)
        trail = compact(trail, tokens, arcs)
        closing = frame == len(log_probs)
        tokens, trail, words, frame = advance(
            graph.arcs,
            graph.offsets,
            graph.labels,
            graph.blank,
            graph.boundary,
            (graph.escape_states.start, graph.escape_states.stop),
            frames,
            frame,
            len(frames) if closing else len(log_probs),
            tokens,
            trail,
            _node_count(arcs),
            max(len(arcs), _ARCS_BETWEEN_PRUNINGS),
            # A path that can end must not lose to unfinished ones on the last step.
            limits._replace(beam=np.inf) if closing else limits,
        )
        arcs = np.concatenate([arcs, words])
    endings, complete = _endings(graph, tokens)
    endings["target"], endings["frame"] = _node_count(arcs), len(frames)
    arcs = Lattice(np.concatenate([arcs, endings])).pruned(settings).arcs
    trail = compact(trail, tokens[:0], arcs)
    return named_lattice(graph, arcs, spelt(trail, arcs["form"])), complete


def search_to_the_end(
    graph: Graph, log_probs: np.ndarray, settings: SearchSettings
) -> Lattice | None:
    """For small graphs: widen the search until a path is complete, or there can be none."""
    epsilons = np.count_nonzero(graph.arcs["unit"] == EPSILON)
    every_token = int(len(graph.arcs) + len(graph.offsets) + epsilons * graph.unit_count)
    wider = (replace(settings, beam=np.inf, max_active=most) for most in (5000, every_token))
    for tried in (settings, *wider):
        lattice, complete = search(graph, log_probs, tried)
        if complete:
            return lattice
    return None


def named_lattice(
    graph: Graph, arcs: np.ndarray, escaped: Iterable[tuple[int, tuple[int, ...]]]
) -> Lattice:
    """Arcs with the spellings of their forms. `escaped` gives the units of each form up to
    ESCAPED; those that read alike become one form."""
    ids, index = np.unique(arcs["form"], return_inverse=True)
    forms = {form: graph.forms[form] for form in ids.tolist() if 0 <= form < len(graph.forms)}
    if graph.escape:
        by_units: dict[tuple[int, ...], int] = {}
        by_spelling: dict[str, int] = {}
        renamed = {}
        for form, units in escaped:
            if units not in by_units:
                spelling = graph.escape.units.read(units)
                by_units[units] = by_spelling.setdefault(spelling, ESCAPED - len(by_spelling))
            renamed[form] = by_units[units]
        forms |= {form: spelling for spelling, form in by_spelling.items()}
        arcs["form"] = np.array([renamed.get(form, form) for form in ids.tolist()])[index]
    return Lattice(arcs, forms)


def close_utterance(graph: Graph, log_probs: np.ndarray) -> np.ndarray:
    """The frames, and one more on which the last word can take its boundary at no cost."""
    if log_probs.ndim != 2 or log_probs.shape[1] != graph.unit_count:
        raise UserError(
            f"the graph was made for {graph.unit_count} units but the posteriors have shape "
            f"{log_probs.shape}; make the graph again with this acoustic model"
        )
    if not (log_probs < np.inf).all():
        raise UserError("the posteriors hold NaN or infinity; check the audio and the model")
    frames = np.full((len(log_probs) + 1, graph.unit_count), -np.inf, np.float32)
    np.maximum(log_probs, _LOWEST_LOG_PROB, out=frames[:-1])
    frames[-1, [graph.blank, graph.boundary]] = 0
    return frames


def _start_tokens(graph: Graph, scale: float) -> np.ndarray:
    """A token in the start state and in each state that its epsilons reach, the best first."""
    states, weights = [0], [0.0]
    while True:
        arcs = graph.arcs[graph.offsets[states[-1]] : graph.offsets[states[-1] + 1]]
        if len(arcs) == 0 or arcs[0]["unit"] != EPSILON:
            break
        states.append(arcs[0]["target"])
        weights.append(weights[-1] + float(arcs[0]["weight"]))
    tokens = np.zeros(len(states), TOKEN)
    tokens["state"], tokens["unit"], tokens["start"] = states, graph.blank, NOT_STARTED
    tokens["weight"], tokens["score"], tokens["arc"] = weights, scale * np.array(weights), -1
    return tokens[np.argsort(-tokens["score"])]


def _endings(graph: Graph, tokens: np.ndarray) -> tuple[np.ndarray, bool]:
    """A SENTENCE_END arc for each token in a final state or, failing that, for every token."""
    finals = np.full(len(tokens), -np.inf)
    listed = tokens["state"] < len(graph.finals)
    finals[listed] = graph.finals[tokens["state"][listed]]
    ending = finals > -np.inf
    complete = bool(ending.any())
    if complete:
        tokens = tokens[ending]
    arcs = np.zeros(len(tokens), LATTICE_ARC)
    arcs["source"], arcs["word"], arcs["form"] = tokens["node"], SENTENCE_END, SENTENCE_END
    arcs["start"] = arcs["end"] = tokens["end"]
    arcs["acoustic"] = tokens["acoustic"]
    arcs["lm"] = tokens["weight"] + (finals[ending] if complete else 0)
    return arcs, complete


def _node_count(arcs: np.ndarray) -> int:
    return int(arcs["target"].max(initial=0)) + 1
