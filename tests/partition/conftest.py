from pathlib import Path

import numpy as np
import pytest

from nutq.corpus.audio import Clip
from nutq.tables import read_table


@pytest.fixture(scope="session")
def said():
    """Synthetic sentences of one of the demo's voices, without the silence around them."""
    rows = read_table(Path(__file__).parents[2] / "egs/demo/corpus/train.tsv")

    def sentences(voice, count):
        clips = [Clip.from_row(row).read() for row in rows if row["speaker"] == voice][:count]
        loud = [np.flatnonzero(abs(clip) > 0.02) for clip in clips]
        return [clip[at[0] : at[-1]] for clip, at in zip(clips, loud, strict=True)]

    return sentences


@pytest.fixture(scope="session")
def joined():
    def join(clips, pause):
        """The samples, and each clip's span."""
        gap = np.random.default_rng(0).normal(0, 3e-4, round(pause * 16000)).astype(np.float32)
        parts = [part for clip in clips for part in (gap, clip)]
        spans = np.cumsum([len(part) for part in parts]).reshape(-1, 2) / 16000
        return np.concatenate([*parts, gap]), spans

    return join
