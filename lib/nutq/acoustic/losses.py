"""CTC over a graph of transcripts, and boosted MMI, through either engine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from nutq.lexicon.units import Units
from nutq.search.choice import k2_device
from nutq.search.forward_backward import forward_backward
from nutq.search.threads import in_threads

Graphs = Sequence[np.ndarray]  # as `expand` gives them
Engine = Callable[[Graphs, torch.Tensor, Sequence[int]], tuple[torch.Tensor, torch.Tensor]]


def loss_engine(name: str) -> Engine:
    if k2_device(name) is None:
        return _numba_occupancies
    from nutq.search.k2_engine import occupancies

    return occupancies


@dataclass(frozen=True)
class GraphLoss:
    """Losses are summed over a batch of (batch, frames, units) log probabilities. An utterance
    that cannot fit its frames adds nothing, but a NaN among the probabilities is never hidden."""

    units: Units
    engine: Engine

    def ctc(self, log_probs: torch.Tensor, frames: Sequence[int], graphs: Graphs) -> torch.Tensor:
        totals, _ = self._totals(graphs, self._with_any_speech(log_probs), frames)
        return -totals[~totals.isneginf()].sum()

    def mmi(
        self,
        log_probs: torch.Tensor,
        frames: Sequence[int],
        numerators: Graphs,
        denominator: np.ndarray,
        boost: float,
    ) -> torch.Tensor:
        """Boosting lowers each rival path by how much of it agrees with the numerator."""
        right, occupancies = self._totals(numerators, log_probs, frames)
        boosted = log_probs - boost * occupancies
        rivals, _ = self._totals([denominator] * len(frames), boosted, frames)
        return (rivals - right)[~right.isneginf()].sum()

    def _totals(
        self, graphs: Graphs, scores: torch.Tensor, frames: Sequence[int]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each graph's log sum over paths, whose gradient is the occupancies; and those."""
        totals, occupancies = self.engine(graphs, scores.detach(), frames)
        slope = (occupancies * (scores - scores.detach())).sum((1, 2))
        return totals.to(scores) + slope, occupancies

    def _with_any_speech(self, log_probs: torch.Tensor) -> torch.Tensor:
        sounds = log_probs[..., max(self.units.blank, self.units.boundary) + 1 :]
        return torch.cat([log_probs, sounds.logsumexp(2, keepdim=True)], 2)


def _numba_occupancies(
    graphs: Graphs, scores: torch.Tensor, frames: Sequence[int]
) -> tuple[torch.Tensor, torch.Tensor]:
    rows = scores.cpu().numpy()
    found = in_threads(
        lambda i: forward_backward(graphs[i], rows[i, : frames[i]]), range(len(rows))
    )
    totals, occupancies = np.zeros(len(rows)), np.zeros_like(rows)
    for row, (totals[row], units, _) in enumerate(found):
        occupancies[row, : frames[row]] = units
    return torch.from_numpy(totals), torch.from_numpy(occupancies).to(scores.device)
