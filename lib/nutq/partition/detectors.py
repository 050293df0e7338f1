"""How much each frame of a stream is like speech, between 0 and 1."""

from __future__ import annotations

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nutq.corpus.audio import SAMPLE_RATE, Samples

FRAME = 512  # samples
FRAME_RATE = SAMPLE_RATE / FRAME
_CONTEXT = 64  # samples of the frame before, which Silero's network also reads
_REACH = 32  # frames on either side whose loudest sets the gain


class Silero:
    """Tells speech from silence, noise and music. Its state carries over from call to call."""

    def __init__(self) -> None:
        self.state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
        self.context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, frames: Samples) -> np.ndarray:
        frames = frames * _gains(levels_of(frames))[:, None]
        contexts = np.concatenate([self.context, frames[:, -_CONTEXT:]])
        inputs = {"input": np.hstack([contexts[:-1], frames]), **self.state}
        outputs = _network().run(["speech_probs", "hn", "cn"], inputs)
        scores, self.state["h"], self.state["c"] = outputs
        self.context = contexts[-1:]
        return scores.ravel()


class Endpointer:
    """Takes for speech whatever stands out of the background of the last half minute."""

    def __init__(self) -> None:
        self.recent = np.zeros(0)

    def __call__(self, frames: Samples) -> np.ndarray:
        levels = levels_of(frames)
        self.recent = np.concatenate([self.recent, levels])[-round(30 * FRAME_RATE) :]
        heard = self.recent[self.recent > -90]  # digital silence says nothing of the room
        if not len(heard):
            return np.zeros(len(frames))
        threshold = max(np.percentile(heard, 5) + 10, heard.max() - 35)
        return 0.5 + 0.5 * np.tanh((levels - threshold) / 4)


DETECTORS: dict[str, type[Silero | Endpointer]] = {"silero": Silero, "energy": Endpointer}


def levels_of(frames: Samples) -> np.ndarray:
    """In dB of full scale."""
    return 10 * np.log10(frames.var(axis=1) + 1e-12)


def _gains(levels: np.ndarray) -> np.ndarray:
    """Quiet stretches are raised, since the network misses faint voices."""
    around = sliding_window_view(np.pad(levels, _REACH, "reflect"), 2 * _REACH + 1)
    return 10 ** ((-25 - around.max(axis=1)).clip(0, 35) / 20)


@cache
def _network() -> Any:
    """Found without importing silero_vad, which loads torch and sets it to one thread."""
    import onnxruntime

    file = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])
