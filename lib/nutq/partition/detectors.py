"""How much each frame of a stream is like speech."""

from __future__ import annotations

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np

from nutq.corpus.audio import Samples

FRAME = 512  # samples
_CONTEXT = 64


class Silero:
    def __init__(self) -> None:
        self.state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
        self.context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, frames: Samples) -> Samples:
        contexts = np.concatenate([self.context, frames[:, -_CONTEXT:]])
        inputs = {"input": np.hstack([contexts[:-1], frames]), **self.state}
        scores, self.state["h"], self.state["c"] = _network().run(
            ["speech_probs", "hn", "cn"], inputs
        )
        self.context = contexts[-1:]
        return scores.ravel()


@cache
def _network() -> Any:
    """Found without importing silero_vad, which loads torch and sets it to one thread."""
    import onnxruntime

    file = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])
