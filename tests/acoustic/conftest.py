import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture(scope="session")
def checkpoints():
    return SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "checkpoints.py"))


@pytest.fixture(scope="session")
def noise():
    """So many seconds of noise that swells and fades."""

    def samples(seconds):
        white = np.random.default_rng(0).normal(0, 0.1, round(16000 * seconds))
        return (white * (1.1 + np.sin(np.arange(len(white)) / 500))).astype(np.float32)

    return samples
