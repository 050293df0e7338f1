"""Choosing a model's weights on dev."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from nutq.progress import notify
from nutq.recognizer.folder import ModelFolder, Tuning
from nutq.recognizer.search_tuning import bare_words, tune_calibration, tune_weights
from nutq.search.lattice import Lattice
from nutq.search.rescoring import rescore_all


def tune(model: ModelFolder, dev: Sequence[str], first_pass: Sequence[Lattice]) -> Tuning:
    said = list(map(bare_words, dev))
    lattices = rescore_all(first_pass, model.lm, model.tuning.search)
    weights = tune_weights(lattices, said, model.tuning.search.weights)
    calibration = tune_calibration(lattices, said, weights)
    notify(f"dev: {weights}, {calibration}")
    return replace(model.tuning, weights=weights, calibration=calibration)
