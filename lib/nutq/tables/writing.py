"""Tables written out: as TSV that `read_table` reads back cell for cell, and as Markdown."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from nutq.tables.delimited import quotes_its_cells

_BREAKS_A_CELL = re.compile("[\t\r\n]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*<&|]|](?=\()|\b_|_\b")


def write_table(
    target: str | Path | TextIO,
    rows: Iterable[Mapping[str, object]],
    columns: Sequence[str] | None = None,
) -> None:
    """Write rows under a header: by default, every column that any row has."""
    if isinstance(target, str | Path):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        with open(target, "w", encoding="utf-8", newline="") as file:
            return write_table(file, rows, columns)
    rows = list(rows)
    header = list(columns or dict.fromkeys(name for row in rows for name in row))
    table = [header, *([str(row.get(name, "")) for name in header] for row in rows)]
    lines = ["\t".join(cells) + "\n" for cells in table]
    # Plain cells suit `cut` and `awk`, so quote only where they would be misread.
    if quotes_its_cells(lines) or any(_BREAKS_A_CELL.search("".join(cells)) for cells in table):
        csv.writer(target, "excel-tab", quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(table)
    else:
        target.writelines(lines)


def markdown_table(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows as a Markdown table in which every cell stays text."""
    header = list(dict.fromkeys(name for row in rows for name in row))
    table: list[Sequence[object]] = [
        header,
        *([row.get(name, "") for name in header] for row in rows),
    ]
    lines = [" | ".join(markdown_text(str(cell)) for cell in cells) for cells in table]
    lines.insert(1, " | ".join(["---"] * len(header)))
    return "".join(f"| {line} |\n" for line in lines)


def markdown_text(cell: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(cell.split()))
