"""Training the CTC model to end each word with its tag."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nutq.acoustic.examples import Example
from nutq.acoustic.targets import distinct_words, given_words
from nutq.acoustic.task import CtcTask
from nutq.entities.examples import tags_of
from nutq.graphs.vowelling import GivenWord, vowelling_graph
from nutq.lexicon.units import Units
from nutq.search.graph import ARC, NO_LABEL, Graph, index_arcs


class EntityCtcTask(CtcTask):
    def target_graph(self, example: Example) -> Graph:
        words = given_words(example.text, example.vowelling, self.units, self.prior)
        kept = distinct_words(words, self.units)
        tags = [tags_of(example)[following - 1] for following in [*kept[1:], len(words)]]
        outputs = self.model.config["units"]
        return tagged_graph([words[place] for place in kept], tags, self.units, outputs)


def tagged_graph(
    words: Sequence[GivenWord], tags: Sequence[int], units: Units, outputs: int
) -> Graph:
    """The words' training graph for a model with this many outputs. Each word ends with its tag,
    the last word too."""
    graph, plain = vowelling_graph(words, units, exact=True), len(units.symbols)
    endings = np.where(tags, plain - 1 + np.array(tags), units.boundary)
    arcs, states = graph.arcs.copy(), len(graph.offsets) - 1
    arcs["unit"][arcs["unit"] == plain] = outputs  # any speech, which follows all the outputs
    ending = (arcs["unit"] == units.boundary) & (arcs["label"] != NO_LABEL)
    arcs["unit"][ending] = endings[graph.labels["word"][arcs["label"][ending]]]

    sources = np.append(np.repeat(np.arange(states), np.diff(graph.offsets)), len(graph.finals) - 1)
    last = np.array([(endings[-1], states, 0.0, NO_LABEL)], ARC)
    arcs, offsets = index_arcs(sources, np.concatenate([arcs, last]), states + 1)
    finals = np.append(np.full(states, -np.inf), 0).astype(np.float32)
    return replace(graph, arcs=arcs, offsets=offsets, finals=finals, unit_count=outputs + 1)
