"""Voices as full-covariance Gaussians of cepstra: their changes, clusters and resegmentation.

Everything works on moments (..., d + 1, d + 1), the sums of [1, x] times its transpose over some
frames, whose corner is the number of frames.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nutq.partition.features import CELL_FRAMES, CEPSTRA

_WEIGHT = 0.22  # of a frame as evidence: neighbours are far from independent
_COVARIANCE_COUNT, _MEAN_COUNT = 25, 2  # independent frames that the background is worth
_HALFWAY_COUNT = 35  # with this little evidence, two clusters merge within half the threshold
_SIDE = 8  # cells compared on either side of a possible change
_SHORTEST = 4  # cells between changes
_SWITCH = 140  # nats that a change of speaker costs in resegmentation, and half that in a pause


class Background:
    """A normal-inverse-Wishart prior on voices, fitted to the pieces of the recording itself."""

    def __init__(self) -> None:
        self._sums = 30 * np.eye(1, CEPSTRA + 1)[0]  # a few frames, for a recording of one word
        self._scatter = 30 * np.diag([0.0, *np.ones(CEPSTRA)])

    def fit(self, pieces: Iterable[np.ndarray]) -> None:
        """To the cells of these and all earlier pieces. The covariance is that within stretches
        of two seconds, which seldom hold two voices."""
        stretches = np.concatenate(
            [np.add.reduceat(cells, range(0, len(cells), _SIDE)) for cells in pieces]
        )
        frames, sums = stretches[:, :1, :1] + 1e-9, stretches[:, :, :1]
        self._scatter += (stretches - sums * sums.mT / frames).sum(axis=0)
        self._sums += stretches[:, 0].sum(axis=0)
        mean = self._sums / self._sums[0]
        covariance = self._scatter / self._sums[0]
        self.moments = _COVARIANCE_COUNT * covariance + _MEAN_COUNT * np.outer(mean, mean)
        self._origin = self._log_normalizer(np.zeros_like(self.moments))

    def evidence(self, moments: np.ndarray) -> np.ndarray:
        """The log probability that one voice gave the frames, less a constant for each frame."""
        return self._log_normalizer(moments) - self._origin

    def _log_normalizer(self, moments: np.ndarray) -> np.ndarray:
        counts = _WEIGHT * moments[..., 0, 0]
        roots = np.linalg.cholesky(_WEIGHT * moments + self.moments)
        spread = np.log(np.einsum("...ii->...i", roots)[..., 1:]).sum(axis=-1)
        degrees = _COVARIANCE_COUNT + CEPSTRA + 1 + counts
        gammas = _log_multigamma(degrees / 2)
        return gammas - degrees * spread - CEPSTRA / 2 * np.log(_MEAN_COUNT + counts)

    def distance(self, one: np.ndarray, other: np.ndarray, apart: np.ndarray) -> np.ndarray:
        """How much likelier two voices are than one, given the sum of their evidence `apart`.

        This is what BIC approximates. It is in nats a frame, so that it does not grow with the
        length of a recording.
        """
        return (apart - self.evidence(one + other)) / _shared_count(one, other)

    def changes(self, cells: np.ndarray, threshold: float) -> np.ndarray:
        """The cells of a piece at which another voice may begin: peaks of the distance."""
        places = np.arange(_SHORTEST, len(cells) - _SHORTEST + 1)
        if not len(places):
            return places
        sums = np.concatenate([cells[:1] * 0, cells.cumsum(axis=0)])
        before = sums[places] - sums[np.maximum(places - _SIDE, 0)]
        after = sums[np.minimum(places + _SIDE, len(cells))] - sums[places]
        distances = self.distance(before, after, self.evidence(before) + self.evidence(after))
        around = sliding_window_view(np.pad(distances, _SHORTEST), 2 * _SHORTEST + 1)
        peaks = around.argmax(axis=1) == _SHORTEST
        return places[peaks & (distances > _limit(before, after, threshold))]

    def clusters(self, moments: np.ndarray, threshold: float) -> np.ndarray:
        """Merges the closest two while they are within the threshold. Each gets the index of
        the first in its cluster."""
        moments, own, labels = moments.copy(), self.evidence(moments), np.arange(len(moments))
        distances = np.full((len(moments), len(moments)), np.inf)

        def compare(one: int, others: np.ndarray) -> None:
            row = self.distance(moments[one], moments[others], own[one] + own[others])
            row[row > _limit(moments[one], moments[others], threshold)] = np.inf
            distances[one, others] = distances[others, one] = row

        for one in range(1, len(moments)):
            compare(one, np.arange(one))
        while np.isfinite(distances.min()):
            kept, gone = divmod(int(distances.argmin()), len(moments))
            moments[kept] += moments[gone]
            own[kept] = self.evidence(moments[kept])
            labels[labels == gone] = kept
            distances[gone] = distances[:, gone] = np.inf
            compare(kept, np.setdiff1d(labels, kept))
        return labels

    def scorers(self, voices: np.ndarray) -> np.ndarray:
        """For each voice, what multiplies flattened moments to give their log likelihood."""
        posterior = _WEIGHT * voices + self.moments
        counts = _COVARIANCE_COUNT + _WEIGHT * voices[:, 0, 0]
        # The inverse holds the precision and the mean, with 1 / count too much in its corner.
        forms = np.linalg.inv(posterior) * counts[:, None, None]
        spread = np.linalg.slogdet(posterior)[1] - np.log(posterior[:, 0, 0])
        forms[:, 0, 0] += spread - CEPSTRA * np.log(counts) - counts / posterior[:, 0, 0]
        return -0.5 * forms.reshape(len(voices), -1)


def resegment(cells: np.ndarray, scorers: np.ndarray) -> np.ndarray:
    """The likeliest voice of each cell of a piece, by Viterbi's algorithm."""
    likelihoods = cells.reshape(len(cells), -1) @ scorers.T
    frames = cells[:, 0, 0]
    switches = _SWITCH * (0.5 + (frames[1:] + frames[:-1]) / (4 * CELL_FRAMES))
    totals, steps = likelihoods[0], []
    for row, switch in zip(likelihoods[1:], switches, strict=True):
        best = totals.argmax()
        steps.append((best, totals < totals[best] - switch))
        totals = np.maximum(totals, totals[best] - switch) + row
    path = [totals.argmax()]
    for best, switched in reversed(steps):
        path.append(best if switched[path[-1]] else path[-1])
    return np.array(path[::-1])


def _limit(one: np.ndarray, other: np.ndarray, threshold: float) -> np.ndarray:
    """Small clusters must be closer, or they snowball into one of many voices."""
    count = _shared_count(one, other)
    return threshold * count / (count + _HALFWAY_COUNT)


def _shared_count(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The independent frames that a comparison rests on: little more than the smaller has."""
    return _WEIGHT / (1 / (one[..., 0, 0] + 1e-3) + 1 / (other[..., 0, 0] + 1e-3))


def _log_multigamma(values: np.ndarray) -> np.ndarray:
    """Less a constant. Stirling's series is exact enough here, and spares importing scipy."""
    terms = np.asarray(values)[..., None] - np.arange(CEPSTRA) / 2
    return ((terms - 0.5) * np.log(terms) - terms + 1 / (12 * terms)).sum(axis=-1)
