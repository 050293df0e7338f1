"""Boosted MMI, mixed with CTC."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from nutq.acoustic.targets import target_words
from nutq.acoustic.task import CtcTask
from nutq.graphs.bigram import any_units, estimate_bigram, with_bigram
from nutq.search.graph import Graph
from nutq.search.hlg import expand
from nutq.settings.refine import MmiSettings
from nutq.text import join_marks
from nutq.training.task import Batch

_MOST_SENTENCES = 20_000  # enough for a bigram of units


@dataclass
class MmiTask(CtcTask):
    mmi: MmiSettings = MmiSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.bigram = estimate_bigram(self._spelt_transcripts(), self.units)
        self.denominator = expand(with_bigram(any_units(self.units), self.bigram))

    def targets(self, graphs: Sequence[Graph]) -> dict[str, list[np.ndarray | None]]:
        """A wildcard has no weight in the bigram, so an utterance with one gets CTC alone."""
        numerators = [
            expand(with_bigram(graph, self.bigram))
            if graph.arcs["unit"].max(initial=0) < len(self.bigram)
            else None
            for graph in graphs
        ]
        return {**super().targets(graphs), "numerators": numerators}

    def criterion(self, log_probs: torch.Tensor, batch: Batch) -> torch.Tensor:
        loss = (1 - self.mmi.weight) * super().criterion(log_probs, batch)
        if rows := [row for row, graph in enumerate(batch["numerators"]) if graph is not None]:
            frames, numerators = ([batch[k][row] for row in rows] for k in ("frames", "numerators"))
            loss += self.mmi.weight * self.graph_loss.mmi(
                log_probs[rows], frames, numerators, self.denominator, self.mmi.boost
            )
        return loss

    def _spelt_transcripts(self) -> Iterator[list[int]]:
        """Where marks are missing, with the prior's likeliest."""
        for example in self.train[:: 1 + len(self.train) // _MOST_SENTENCES]:
            ids: list[int] = []
            for word in target_words(example.text, example.vowelling, self.units, self.prior):
                form = max(word.forms, key=word.forms.__getitem__, default="")
                if word.mark_weights is not None:
                    form = join_marks(word.letters, word.mark_weights.argmax(1).tolist())
                for spelling, _ in self.units.spell(form)[:1]:
                    ids += [*spelling, self.units.boundary]
            yield ids[:-1]
