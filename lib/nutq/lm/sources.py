"""The folder that `prepare_text` writes: normalized sentences, by source."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from nutq.errors import UserError
from nutq.tables import read_table
from nutq.text import Vowelling

Kind = Literal["transcripts", "text"]

SOURCES = "sources.tsv"
DEV = "dev.txt"


@dataclass(frozen=True)
class Source:
    name: str
    kind: Kind
    vowelling: Vowelling
    folder: Path
    words: int = 0  # in `train`

    @property
    def train(self) -> Path:
        return self.folder / f"{self.name}.train.txt"

    @property
    def held_out(self) -> Path:
        """Empty if the source is too small to spare a sentence."""
        return self.folder / f"{self.name}.held_out.txt"


def as_written(path: Path) -> Path:
    """Beside dev and each held-out slice: its sentences without the spoken rules and mending."""
    return path.with_suffix(".written.txt")


def read_sources(text_dir: Path | str) -> list[Source]:
    folder = Path(text_dir)
    if not (folder / SOURCES).is_file():
        raise UserError(f"{folder}: has no {SOURCES}; make the folder with `nutq prepare-text`")
    return [
        Source(
            row["name"],
            cast(Kind, row["kind"]),
            cast(Vowelling, row["vowelling"]),
            folder,
            int(row["words"]),
        )
        for row in read_table(folder / SOURCES, required=("name", "kind", "vowelling", "words"))
    ]
