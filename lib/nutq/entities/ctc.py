"""CTC with tags as units. A word's tag ends it, in place of the boundary, which stands for O.

Summed over the tags, the posteriors are therefore those of a plain model, and go through the same
graph, lexicon and language model. The tags are then read between the words that were found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from nutq.acoustic.model import FRAME_RATE, AcousticModel
from nutq.acoustic.posteriors import Posteriors
from nutq.entities.decoding import TagScores

_FIRST_SHARE = 0.2  # of the boundary's probability, which the tags have before any training
_NO_EVIDENCE = 1e-6  # for O, which so wins where no word ends


class EntityCtcModel(AcousticModel):
    """The tags other than O follow the units."""

    def __init__(self, tags: Sequence[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.tags = self.config["tags"] = tuple(tags)

    @classmethod
    def start(cls, plain: AcousticModel, boundary: int, tags: Sequence[str]) -> Self:
        """Each tag begins as a copy of the boundary, so that the model hears words as before."""
        units, more = plain.config["units"], len(tags) - 1
        model = cls(tags, **plain.config | {"encoder": plain.encoder, "units": units + more})
        weights, rows = plain.state_dict(), [*range(units), *[boundary] * more]
        weight, bias = (
            weights[name].unflatten(0, (-1, units))[:, rows]
            for name in ("head.weight", "head.bias")
        )
        bias[:, boundary] += np.log(1 - _FIRST_SHARE)
        bias[:, units:] += np.log(_FIRST_SHARE / more)
        head = {"head.weight": weight.flatten(0, 1), "head.bias": bias.flatten()}
        model.load_state_dict(weights | head)
        return model


@dataclass(frozen=True)
class TaggedPosteriors:
    log_probs: np.ndarray  # (frames, units and tags)
    tags: tuple[str, ...]
    boundary: int

    def without_tags(self) -> Posteriors:
        plain = self.log_probs[:, : self._units].copy()
        plain[:, self.boundary] = torch.from_numpy(self._endings).logsumexp(1).numpy()
        return Posteriors(plain)

    def scores(self, times: Sequence[tuple[float, float]]) -> TagScores:
        """For words with these starts and ends in seconds: the share of each tag in what is
        written from a word's last frame to the next word's first."""
        starts, ends = np.rint(np.reshape(times, (-1, 2)) * FRAME_RATE).astype(int).T
        so_far = np.pad(np.exp(self._endings, dtype=float).cumsum(0), ((1, 0), (0, 0)))
        last = len(self.log_probs)
        until = np.append(starts + 1, last)[1:].clip(max=last)
        sums = (so_far[until] - so_far[(ends - 1).clip(0, last)]).clip(0)
        sums[:, 0] += _NO_EVIDENCE
        return TagScores(self.tags, sums / sums.sum(1, keepdims=True))

    @property
    def _units(self) -> int:
        return int(self.log_probs.shape[1]) - len(self.tags) + 1

    @property
    def _endings(self) -> np.ndarray:
        return self.log_probs[:, [self.boundary, *range(self._units, self.log_probs.shape[1])]]
