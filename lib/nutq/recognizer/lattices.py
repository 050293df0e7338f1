"""First-pass lattices kept on disk, a file for each set, so that each utterance is decoded once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from nutq.acoustic.posteriors import PosteriorCache, Posteriors
from nutq.errors import UserError
from nutq.progress import progress
from nutq.search.decoder import decode, penalize_blank
from nutq.search.engines import Engine
from nutq.search.graph import Graph
from nutq.search.lattice import Lattice
from nutq.search.lattice_files import load_lattices
from nutq.settings.search import SearchSettings
from nutq.tables import Row


def lattice_file(folder: Path, set_name: str) -> Path:
    return folder / f"{set_name}.npz"


class LatticeCache:
    """Rows are known by `set` and `id`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._of_set = cache(lambda name: load_lattices(lattice_file(folder, name)))

    def __getitem__(self, row: Mapping[str, str]) -> Lattice:
        if (lattice := self._of_set(row["set"]).get(row["id"])) is None:
            file = lattice_file(self._folder, row["set"])
            raise UserError(f"{file}: has no lattice of '{row['id']}'; make the lattices again")
        return lattice


def first_pass_lattice(graph: Graph, heard: Posteriors, settings: SearchSettings) -> Lattice:
    log_probs = penalize_blank(heard.log_probs, graph.blank, settings.blank_penalty)
    return decode(graph, log_probs, settings)


def decode_rows(
    rows: Sequence[Row], posteriors: PosteriorCache, engine: Engine, settings: SearchSettings
) -> list[Lattice]:
    blank, penalty = engine.graph.blank, settings.blank_penalty
    frames = (penalize_blank(posteriors[row].log_probs, blank, penalty) for row in rows)
    return list(progress(engine.decode(frames, settings), "decoding", len(rows)))
