"""pyctcdecode with KenLM. This file runs in their environment, which has numpy 1."""

import time

import pyctcdecode


class Decoder:
    def __init__(self, labels, model, words):
        self._decoder = pyctcdecode.build_ctcdecoder(labels, model, words)

    def transcribe(self, posteriors, weights, beams):
        """The texts, and the CPU seconds that they took."""
        self._decoder.reset_params(**weights)
        began = time.process_time()
        texts = [self._decoder.decode(log_probs, **beams) for log_probs in posteriors]
        return texts, time.process_time() - began

    def cpu_seconds(self):
        return time.process_time()
