"""Training rows that are too long for the encoder, replaced by their segments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nutq.tables import Row, read_table

SEGMENTS = "segments.tsv"
# Times count from the row's start and there are no paths, so the corpus may move.
COLUMNS = ("set", "utterance", "start", "end", "text")


def with_segments(rows: Sequence[Row], folder: Path) -> list[Row]:
    """A role's rows, given the output of cut-long-rows. A row without segments stays."""
    segments = defaultdict(list)
    for segment in read_table(folder / SEGMENTS, COLUMNS):
        segments[segment["set"], segment["utterance"]].append(segment)
    return [
        part
        for row in rows
        for part in [_part(row, each) for each in segments[row["set"], row["id"]]] or [row]
    ]


def _part(row: Row, segment: Row) -> Row:
    start, end = float(segment["start"]), float(segment["end"])
    cells = {
        "id": f"{row['id']}@{segment['start']}",
        "start": f"{float(row['start']) + start:.3f}",
        "duration": f"{end - start:.2f}",
        "text": segment["text"],
    }
    return Row(row | cells, row.file, row.line)
