"""The search of the two engines, behind one call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Protocol

import numpy as np

from nutq.search.choice import k2_device
from nutq.search.decoder import close_utterance, decode
from nutq.search.graph import NO_LABEL, Graph
from nutq.search.hlg import expand, labels_of
from nutq.search.k2_words import word_lattice
from nutq.search.lattice import Lattice
from nutq.search.threads import in_threads
from nutq.settings.search import SearchSettings

if TYPE_CHECKING:
    from nutq.search.k2_engine import K2Search

_BATCH_FRAMES = 30_000


class Engine(Protocol):
    graph: Graph

    def decode(
        self, posteriors: Iterable[np.ndarray], settings: SearchSettings
    ) -> Iterator[Lattice]:
        """The lattice of each (frames, units) array of log probabilities, in order."""


def choose_engine(graph: Graph, name: str) -> Engine:
    if (device := k2_device(name)) is None:
        return NumbaEngine(graph)
    from nutq.search.k2_engine import K2Search

    return K2Engine(graph, lambda arcs, scores: K2Search(arcs, scores, device))


class NumbaEngine:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def decode(
        self, posteriors: Iterable[np.ndarray], settings: SearchSettings
    ) -> Iterator[Lattice]:
        return in_threads(partial(decode, self.graph, settings=settings), posteriors)


class K2Engine:
    def __init__(self, graph: Graph, load: Callable[[np.ndarray, np.ndarray], K2Search]) -> None:
        """`load` puts HLG's arcs and their scores on a device."""
        self.graph, self._hlg, self._load = graph, expand(graph), load
        self._loaded: dict[tuple[float, float], tuple[K2Search, np.ndarray]] = {}

    def decode(
        self, posteriors: Iterable[np.ndarray], settings: SearchSettings
    ) -> Iterator[Lattice]:
        for batch in _batches(posteriors):
            for log_probs, lattice in zip(batch, self.search(batch, settings), strict=True):
                yield lattice or decode(self.graph, log_probs, settings)

    def search(self, batch: list[np.ndarray], settings: SearchSettings) -> list[Lattice | None]:
        """None where no path in the beam ends with a whole word, as k2 gives no partial path."""
        search, scores = self._weighted(settings.weights.lm, settings.weights.word)
        closed = [_live_units(self.graph, log_probs, settings.unit_beam) for log_probs in batch]
        found = search.search(closed, settings.beam, settings.lattice_beam, settings.max_active)
        lattices = []
        for frames, steps in zip(closed, found, strict=True):
            sources, targets, arcs = steps.T
            taken = self._hlg[arcs]
            taken["source"], taken["target"] = sources, targets
            lattices.append(
                word_lattice(self.graph, taken, scores[arcs], frames, settings)
                if len(steps)
                else None
            )
        return lattices

    def _weighted(self, lm: float, word: float) -> tuple[K2Search, np.ndarray]:
        if (lm, word) not in self._loaded:
            self._loaded.clear()  # the device holds one graph at a time
            ends_word = labels_of(self.graph, self._hlg) != NO_LABEL
            scores = np.float32(lm) * self._hlg["weight"] + np.float32(word) * ends_word
            self._loaded[lm, word] = self._load(self._hlg, scores), scores
        return self._loaded[lm, word]


def _live_units(graph: Graph, log_probs: np.ndarray, unit_beam: float) -> np.ndarray:
    frames = close_utterance(graph, log_probs)
    dead = frames <= frames.max(axis=1, keepdims=True) - unit_beam
    dead[:, graph.blank] = False
    frames[dead] = -np.inf
    return frames


def _batches(posteriors: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    """k2 keeps every frame's states until its search ends, so a batch is limited in frames."""
    batch: list[np.ndarray] = []
    frames = 0
    for log_probs in posteriors:
        if batch and frames + len(log_probs) > _BATCH_FRAMES:
            yield batch
            batch, frames = [], 0
        batch.append(log_probs)
        frames += len(log_probs) + 1
    if batch:
        yield batch
