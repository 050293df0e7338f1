"""What a model's lattices hold, and how it does on unknown words and confidences."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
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

Figures = dict[str, float | None]

_COLUMNS = {
    "words": ("Words", "d"),
    "unknown": ("Unknown", "d"),
    "unknown_right": ("% of unknown spelled right", ".2f"),
    "wer_lexical": ("Lexical WER", ".2f"),
    "wer_oracle": ("Oracle WER", ".2f"),
    "nce": ("NCE", ".3f"),
}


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

    def wer(self, heard: Iterable[Words]) -> float | None:
        return _percent(align(self.said, heard).errors().sum(), sum(map(len, self.said)))


def search_report(sets: Mapping[str, Figures]) -> str:
    rows = [
        {"Set": name} | {title: shown(own[key], spec) for key, (title, spec) in _COLUMNS.items()}
        for name, own in sets.items()
    ]
    return (
        "# Search\n\n"
        "For the system `default`, on bare words. A word is *unknown* if the lexicon lacks it. "
        "The *oracle* takes the best path of each rescored lattice, given the reference. "
        "NCE is the normalized cross entropy of the word confidences: above 0, they say more than "
        "the share of right words does. The weights and the calibration were chosen on dev.\n\n"
        + markdown_table(rows)
    )


def shown(figure: float | None, spec: str = ".2f") -> str:
    return "–" if figure is None else format(figure, spec)


def search_figures(model: ModelFolder, searched: SearchedSet) -> Figures:
    tuning, said = model.tuning, searched.said
    lattices = rescore_all(searched.first_pass, model.lm, tuning.search)
    heard, features = consensus_words(lattices, tuning.weights, tuning.calibration.scale)
    found, right = align(said, heard).matches()
    unknown = np.array([word not in model.lexicon for words in said for word in words], bool)
    return {
        "words": len(unknown),
        "unknown": int(unknown.sum()),
        "unknown_right": _percent(found[unknown].sum(), unknown.sum()),
        "wer_lexical": searched.wer(heard),
        "wer_oracle": _percent(sum(map(oracle_errors, lattices, said)), len(unknown)),
        "nce": normalized_cross_entropy(tuning.calibration.confidences(features), right),
    }


def _percent(count: int, total: int) -> float | None:
    return float(100 * count / total) if total else None
