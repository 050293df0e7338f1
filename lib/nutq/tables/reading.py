"""Tables of any format as rows that know where they came from."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from nutq.errors import UserError
from nutq.tables.delimited import Record, column_name, delimited_records
from nutq.tables.lines import OPENERS, read_lines

TABLE_FORMATS = (".tsv", ".csv", ".json", ".jsonl")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_FENCE = re.compile(r"```\w* *[\r\n]*")


class Row(dict[str, str]):
    """Cells by lower-case column name."""

    __slots__ = ("file", "line")

    def __init__(self, cells: Mapping[str, str], file: Path, line: int) -> None:
        super().__init__(cells)
        self.file, self.line = file, line

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def audio(self) -> Path:
        """The file in the `path` column, which is relative to the table."""
        if not self.get("path"):
            raise UserError(f"{self.where}: the path is empty")
        path = self.file.parent / self["path"]
        windows_path = self.file.parent / self["path"].replace("\\", "/")
        return (path if path == windows_path or path.exists() else windows_path).absolute()


def table_format(path: str | Path) -> str:
    """The suffix that tells a file's format, behind that of any compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in OPENERS else name.suffix


def is_table(path: str | Path) -> bool:
    return table_format(path) in TABLE_FORMATS


def read_table(path: str | Path, required: Sequence[str] = ("id", "text")) -> list[Row]:
    """Read a table. Where `id` is required, no two rows may have the same."""
    path = Path(path)
    lines = list(read_lines(path, verbatim=True))
    if not any(map(str.strip, lines)):
        raise UserError(f"{path}: the file is empty")
    lines[0] = lines[0].removeprefix("\ufeff")
    _blank_fence(lines)
    if table_format(path) in (".json", ".jsonl"):
        records = _json_records(path, "".join(lines))
    else:
        records = delimited_records(path, lines, required)
    rows = [Row(_trimmed(cells), path, line) for line, cells in records]
    for row in rows:
        for name in required:
            if name not in row:
                raise UserError(f"{row.where}: no '{name}' among {', '.join(row)}")
    if "id" in required:
        check_ids(rows)
    return rows


def read_utterances(path: str | Path, ids: bool = False) -> list[Row]:
    """A table's rows; or a text file's lines, numbered unless each starts with its id."""
    if is_table(path):
        return read_table(path)
    file, rows = Path(path), []
    for number, line in enumerate(read_lines(path), 1):
        if not ids:
            rows.append(Row({"id": str(number), "text": line}, file, number))
        elif line.strip():
            name, *text = line.split(maxsplit=1)
            rows.append(Row({"id": name, "text": "".join(text).rstrip()}, file, number))
    check_ids(rows)
    return rows


def _blank_fence(lines: list[str]) -> None:
    """A table copied from Markdown stands between two lines of backticks."""
    fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if len(fences) == 2 and not any(map(str.strip, lines[fences[1] + 1 :])):
        for index in fences:
            lines[index] = "\n"


def _trimmed(cells: dict[str, str]) -> dict[str, str]:
    return {name: cell if name == "text" else cell.strip() for name, cell in cells.items()}


def check_ids(rows: Iterable[Row]) -> None:
    first: dict[str, Row] = {}
    for row in rows:
        if not (name := row["id"]):
            raise UserError(f"{row.where}: the id is empty")
        if first.setdefault(name, row) is not row:
            raise UserError(f"{row.where}: id '{name}' repeats line {first[name].line}")


def _json_records(path: Path, text: str) -> Iterator[Record]:
    """Objects in one array or one after another, each with the line on which it starts."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    position, line = 0, 1
    in_array = text.lstrip().startswith("[")
    if in_array and not text.rstrip().endswith("]"):
        raise UserError(f"{path}:{text.count(chr(10)) + 1}: the array is not closed")
    end = text.rindex("]") if in_array else len(text)
    start = text.index("[") + 1 if in_array else 0
    while True:
        while start < end and text[start] in " \t\r\n,":
            start += 1
        if start >= end:
            return
        line += text.count("\n", position, start)
        position = start
        try:
            record, start = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
        if not isinstance(record, dict):
            raise UserError(f"{path}:{line}: a row must be an object with named columns")
        cells = {column_name(name): _json_cell(value) for name, value in record.items()}
        if _HALF_A_CHARACTER.search("".join([*cells, *cells.values()])):
            raise UserError(f"{path}:{line}: a \\u escape is only half of a character")
        yield line, cells


def _json_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
