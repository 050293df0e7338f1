"""The GPU engine: k2's intersections of a batch of posteriors with HLG, for search and for losses.

The only k2 that PyPI has runs on Python 3.9, and the tests use it. So this module keeps to that
Python, and imports nothing but torch, numpy and k2.
"""

from __future__ import annotations

from collections.abc import Sequence

import k2
import numpy as np
import torch

_MIN_ACTIVE = 30  # below this many states k2 widens its beam
_NARROWEST, _WIDEST = 0.1, 1e6  # k2 refuses a beam of zero, and computes with its beams
_LOSS_BEAM = 1e4  # k2 prunes by the best path, which holds little of a flat distribution


class K2Search:
    def __init__(self, arcs: np.ndarray, scores: np.ndarray, device: str) -> None:
        """`arcs` has the fields source, target and unit, and follows k2's rules for an acceptor."""
        graph = _acceptor(arcs, scores, device)
        graph.origin = torch.arange(len(arcs), dtype=torch.int32, device=device)
        self._graph, self._device = k2.create_fsa_vec([k2.arc_sort(graph)]), device

    @torch.no_grad()
    def search(
        self, batch: Sequence[np.ndarray], beam: float, lattice_beam: float, max_active: int
    ) -> list[np.ndarray]:
        """For each (frames, units) array, the steps of its complete paths within the lattice beam.

        A step is a row of source, target and index into `arcs`, and takes one frame. Rows are in
        order of frame. There are none if no path in the beam was complete.
        """
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, batch)), True)
        segments = [(index, 0, len(frames)) for index, frames in enumerate(batch)]
        dense = k2.DenseFsaVec(padded.to(self._device), torch.tensor(segments, dtype=torch.int32))
        beams = (min(max(width, _NARROWEST), _WIDEST) for width in (beam, lattice_beam))
        active = min(_MIN_ACTIVE, max_active - 1), max_active
        found = k2.intersect_dense_pruned(self._graph, dense, *beams, *active)
        steps = torch.column_stack([found.arcs.values()[:, :2], found.origin])
        ends = found.arcs.row_splits(2)[found.arcs.row_splits(1).long()]
        return np.split(steps.cpu().numpy(), ends[1:-1].tolist())


def occupancies(
    graphs: Sequence[np.ndarray], scores: torch.Tensor, frames: Sequence[int]
) -> tuple[torch.Tensor, torch.Tensor]:
    """For each graph and its row of the (batch, frames, units) scores: the log of the sum over its
    paths, and that sum's gradient."""
    order = sorted(range(len(frames)), key=lambda row: -frames[row])  # as k2 wants
    segments = torch.tensor([(row, 0, frames[row]) for row in order], dtype=torch.int32)
    acceptors = [_acceptor(graphs[row], graphs[row]["weight"], "cpu") for row in order]
    with torch.enable_grad():
        scores = scores.detach().requires_grad_()
        paths = k2.intersect_dense(
            k2.arc_sort(k2.create_fsa_vec(acceptors).to(scores.device)),
            k2.DenseFsaVec(scores, segments),
            _LOSS_BEAM,
        )
        totals = paths.get_tot_scores(use_double_scores=True, log_semiring=True)
        [gradient] = torch.autograd.grad(totals[totals.isfinite()].sum(), scores)
    return totals.detach()[np.argsort(order)], gradient


def _acceptor(arcs: np.ndarray, scores: np.ndarray, device: str) -> k2.Fsa:
    columns = [arcs["source"], arcs["target"], arcs["unit"], scores.astype("f4").view("i4")]
    return k2.Fsa(torch.from_numpy(np.stack(columns, axis=1)).to(device))
