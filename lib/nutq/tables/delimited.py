"""Delimited tables, as programs, spreadsheets and people save them."""

from __future__ import annotations

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from nutq.errors import UserError

Record = tuple[int, dict[str, str]]  # the line on which it starts, and its cells by column

_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADER = 20
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')

csv.field_size_limit(sys.maxsize)  # a whole broadcast's transcript is one cell


def column_name(heading: str) -> str:
    return heading.strip().strip('"').strip().lower()


def delimited_records(path: Path, lines: list[str], required: Sequence[str]) -> Iterator[Record]:
    """The rows below the first line that names the required columns. `lines` keep their ends."""
    start, separator = _find_header(path, lines, required)
    lines = lines[start:]
    quoted = separator != "\t" or quotes_its_cells(lines)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=quoted,
    )
    number = start + 1
    try:
        header = [column_name(heading) for heading in next(reader)]
        for name in filter(None, header):
            if header.count(name) > 1:
                raise UserError(f"{path}:{number}: two columns are named '{name}'")
        number = start + reader.line_num + 1
        for cells in reader:
            ruler = separator == "|" and not "".join(cells).strip(" :-")  # as in Markdown
            if any(map(str.strip, cells)) and not ruler and list(map(column_name, cells)) != header:
                yield number, _named_cells(header, cells, f"{path}:{number}", separator)
            number = start + reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{path}:{number}: a quotation mark is left open or stands inside a quoted cell; "
            'quote the whole cell and write the marks inside it as ""'
        ) from None


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    separators = sorted(_SEPARATORS, key=lambda mark: mark != "," or ".csv" not in path.suffixes)
    closest: tuple[int, list[str]] = (0, [])
    for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in sorted(separators, key=line.count, reverse=True):
            names = [column_name(heading) for heading in line.split(separator)]
            if set(required) <= set(names) and any(names):
                return index, separator
            if len(set(required) & set(names)) > len(set(required) & set(closest[1])):
                closest = index, names
    index, names = closest
    missing = ", ".join(f"'{name}'" for name in required if name not in names)
    found = f"; it has {', '.join(names)}" if names else ""
    raise UserError(f"{path}:{index + 1}: the header has no column {missing}{found}")


def quotes_its_cells(lines: list[str]) -> bool:
    """Whether a tab-separated file uses CSV's quoting, as spreadsheets do. In most such files a
    quotation mark is plain text, so every one of them must be explained by quoting."""
    text = "".join(lines)
    cell = f"(?<![^\\t\\r\\n]){_QUOTED_CELL.pattern}(?![^\\t\\r\\n])"
    quoted = re.findall(cell, text)
    if sum(cell.count('"') for cell in quoted) != text.count('"'):
        return False
    if lines[0].startswith('"') or any('""' in cell[1:-1] for cell in quoted):
        return True
    # A cell that runs over a line end leaves its lines short; two stray marks would not.
    short_lines = any(line.strip() and line.count("\t") < lines[0].count("\t") for line in lines)
    return short_lines and any("\n" in cell for cell in quoted)


def _named_cells(header: list[str], cells: list[str], where: str, separator: str) -> dict[str, str]:
    columns = max(index for index, name in enumerate(header) if name) + 1
    if any(map(str.strip, cells[len(header) :])):
        cause = "a tab" if separator == "\t" else f"an unquoted '{separator}'"
        raise UserError(
            f"{where}: {len(cells)} cells under {columns} columns; is there {cause} inside a cell?"
        )
    if len(cells) < columns - 1:  # editors trim the separator before an empty last cell
        raise UserError(f"{where}: {len(cells)} cells under {columns} columns")
    padded = cells + [""] * len(header)
    return {name: cell for name, cell in zip(header, padded, strict=False) if name}
