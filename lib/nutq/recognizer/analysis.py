"""What a model's lattices hold, and how it does on unknown words and confidences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nutq.acoustic.posteriors import PosteriorCache
from nutq.recognizer.confidence import normalized_cross_entropy
from nutq.recognizer.folder import ModelFolder
from nutq.recognizer.lattices import LatticeCache
from nutq.recognizer.search_tuning import Words, bare_words, consensus_words
from nutq.score.alignment import align
from nutq.search.lattice import Lattice
from nutq.search.paths import oracle_errors
from nutq.search.rescoring import rescore_all
from nutq.tables import Row, markdown_table


@dataclass(frozen=True)
class SearchedSet:
    name: str
    rows: Sequence[Row]
    said: Sequence[Words]
    posteriors: PosteriorCache
    first_pass: Sequence[Lattice]

    @classmethod
    def load(cls, name: str, rows: Sequence[Row], posteriors: Path, lattices: Path) -> SearchedSet:
        said, saved = [bare_words(row["text"]) for row in rows], LatticeCache(lattices)
        return cls(name, rows, said, PosteriorCache(posteriors), [saved[row] for row in rows])

    def wer(self, heard: Iterable[Words]) -> str:
        return percent(align(self.said, heard).errors().sum(), sum(map(len, self.said)))


def search_report(model: ModelFolder, sets: Sequence[SearchedSet]) -> str:
    return (
        "# Search\n\n"
        "For the system `default`, on bare words. A word is *unknown* if the lexicon lacks it. "
        "The *oracle* takes the best path of each rescored lattice, given the reference. "
        "NCE is the normalized cross entropy of the word confidences: above 0, they say more than "
        "the share of right words does. The weights and the calibration were chosen on dev.\n\n"
        + markdown_table([_figures(model, searched) for searched in sets])
    )


def percent(count: int, total: int) -> str:
    return f"{100 * count / total:.2f}" if total else "–"


def _figures(model: ModelFolder, searched: SearchedSet) -> dict[str, object]:
    tuning, said = model.tuning, searched.said
    lattices = rescore_all(searched.first_pass, model.lm, tuning.search)
    heard, features = consensus_words(lattices, tuning.weights, tuning.calibration.scale)
    found, right = align(said, heard).matches()
    unknown = np.array([word not in model.lexicon for words in said for word in words], bool)
    nce = normalized_cross_entropy(tuning.calibration.confidences(features), right)
    return {
        "Set": searched.name,
        "Words": len(unknown),
        "Unknown": unknown.sum(),
        "% of unknown spelled right": percent(found[unknown].sum(), unknown.sum()),
        "Lexical WER": searched.wer(heard),
        "Oracle WER": percent(sum(map(oracle_errors, lattices, said)), len(unknown)),
        "NCE": "–" if nce is None else f"{nce:.3f}",
    }
