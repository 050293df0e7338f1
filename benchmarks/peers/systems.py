"""nutq, Kaldi and pyctcdecode behind one interface, so that one procedure tunes and times them.

A system has weights (`start` and a `grid`) and `beams` (each with its values, the widest first).
`transcribe` returns texts and the CPU seconds of each stage, without loading. `weigher` returns a
function from weights to texts, which repeats no more of the search than it must.
"""

import time
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from nutq.search.consensus import confusion_network, consensus
from nutq.search.decoder import decode
from nutq.search.rescoring import rescore
from nutq.settings.search import SearchSettings, Weights

from .kaldi import Beams
from .remote import Remote

DEFAULTS = SearchSettings()
_GRID = {
    "lm": (0.3, 0.45, 0.6, 0.8, 1.0, 1.25, 1.5, 1.8),
    "word": (-5.0, -3.0, -1.0, 1.0, 3.0, 5.0, 7.0),
}
_LATTICE_GRID = {**_GRID, "pronunciation": (0.1, 0.3, 0.6, 0.9, 1.3, 1.8), "scale": (0.6, 1.0, 1.6)}
_LATTICE_BEAMS = {
    "beam": (20, 16, 13, 11, 9, 7, 5),
    "max_active": (1000, 400, 150, 60, 25, 10),
    "lattice_beam": (10, 7, 5, 3, 2, 1),
}


def widest(system):
    return {name: values[0] for name, values in system.beams.items()}


class Nutq:
    def __init__(self, graph, lm):
        self.graph, self.lm = graph, lm
        self.grid, self.beams = (
            _LATTICE_GRID,
            {**_LATTICE_BEAMS, "unit_beam": (40, 24, 20, 16, 12, 9, 7, 5)},
        )
        self.start = {**asdict(DEFAULTS.weights), "scale": 1.0}
        if graph.escape:
            self.grid = {**self.grid, "spelling": (0.6, 0.8, 1.0, 1.2), "escape": (-4, -2, 0, 2)}

    def transcribe(self, speech, weights, beams):
        settings, began = replace(DEFAULTS, **beams), time.process_time()
        lattices = [decode(self.graph, log_probs, settings) for log_probs in speech.posteriors]
        decoded = time.process_time()
        lattices = [rescore(lattice, self.lm, settings) for lattice in lattices]
        rescored = time.process_time()
        texts = self._consensus(lattices, **weights)
        return texts, np.diff([began, decoded, rescored, time.process_time()])

    def weigher(self, speech):
        settings = replace(DEFAULTS, **widest(self))
        first = (decode(self.graph, log_probs, settings) for log_probs in speech.posteriors)
        lattices = [rescore(lattice, self.lm, settings) for lattice in first]
        return lambda weights: self._consensus(lattices, **weights)

    def _consensus(self, lattices, scale, **weights):
        texts, weights = [], Weights(**weights)
        for lattice in lattices:
            chosen = consensus(confusion_network(lattice, weights, scale))
            texts.append(" ".join(lattice.classes[0][word] for word in chosen["word"].tolist()))
        return texts


class KaldiSystem:
    def __init__(self, kaldi):
        self.kaldi = kaldi
        self.grid, self.beams = _LATTICE_GRID, {**_LATTICE_BEAMS, "min_active": (200, 60, 20, 5, 0)}
        self.start = {name: getattr(DEFAULTS.weights, name, 1.0) for name in self.grid}

    def transcribe(self, speech, weights, beams):
        kaldi, weights, began = self.kaldi, SimpleNamespace(**weights), self.kaldi.spent
        self._decode(speech, beams)
        decoded = kaldi.spent
        kaldi.remove_first_pass_model("speech")
        kaldi.rescore("speech", weights)
        rescored = kaldi.spent
        texts = self._consensus(speech, weights)
        return texts, np.diff([began, decoded, rescored, kaldi.spent])

    def weigher(self, speech):
        self._decode(speech, widest(self))
        self.kaldi.remove_first_pass_model("speech")

        def texts(weights):
            self.kaldi.rescore("speech", SimpleNamespace(**weights))
            return self._consensus(speech, SimpleNamespace(**weights))

        return texts

    def _decode(self, speech, beams):
        self.kaldi.write_posteriors("speech", speech.posteriors)
        self.kaldi.decode("speech", DEFAULTS.weights, Beams(**beams))

    def _consensus(self, speech, weights):
        found, words = self.kaldi.consensus("speech", weights), self.kaldi.graph.words
        rows = (found.get(index, ()) for index in range(len(speech.posteriors)))
        return [" ".join(words[word] for word in row) for row in rows]


class Pyctcdecode:
    """It has no lexicon and the LM's words are bare, so each mark's probability joins the blank."""

    def __init__(self, python, arpa, words, units):
        self.grid = {**_GRID, "unknown": (-30.0, -20.0, -10.0, -5.0, -2.0)}
        self.start = {"lm": 0.6, "word": 1.0, "unknown": -10.0}
        self.beams = {
            "beam_width": (100, 50, 25, 12, 6, 3),
            "beam_prune_logp": (-20, -15, -10, -7, -5),
            "token_min_logp": (-7, -5, -4, -3, -2),
        }
        self.heard = [units.boundary, *units.letter_ids.values()]
        labels = ["", " ", *units.letter_ids]
        file = Path(__file__).with_name("pyctc.py")
        self.decoder = Remote(python, file, "Decoder", labels, str(arpa), words)
        self.loading = self.decoder.cpu_seconds()

    def transcribe(self, speech, weights, beams):
        named = {
            "alpha": weights["lm"],
            "beta": weights["word"],
            "unk_score_offset": weights["unknown"],
        }
        bare = list(map(self._without_marks, speech.posteriors))
        texts, seconds = self.decoder.transcribe(bare, named, beams)
        return texts, np.array([seconds])

    def weigher(self, speech):
        """With no lattice, each trial is a whole search, so it has the library's own beams."""
        return lambda weights: self.transcribe(speech, weights, {})[0]

    def _without_marks(self, log_probs):
        silent = np.logaddexp.reduce(np.delete(log_probs, self.heard, axis=1), axis=1)
        return np.column_stack([silent, log_probs[:, self.heard]])
