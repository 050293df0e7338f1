"""Files of tagged sentences: CoNLL, CV-18 NER's lists, and tables or lines with inline tags."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TextIO

from nutq.errors import UserError
from nutq.tables.lines import read_lines
from nutq.tables.reading import Row, is_table, read_utterances, table_format
from nutq.text.tags import OUTSIDE, TAG, Tagged, has_wordless_tag

COLUMN = "entities"

_TOKEN_LINE = re.compile(rf"\s*(\S+)(?:\s+\S+)*?((?:\s+(?:[Oo]|{TAG}))+)\s*")
_ID_LINE = re.compile(r"#\s*id\s*=\s*(.*\S)\s*")
_CLIP_LINE = re.compile(r'\s*"?([^,\t;"]+\.(?:mp3|wav))"?\s*[,\t;](.*)', re.IGNORECASE)


def read_tagged(path: Path, ids: bool = False) -> list[Row]:
    """Rows with `id`, the plain `text`, and the same with inline tags in `entities`."""
    rows = read_inline(path, ids)
    for row in rows:
        row.update(cells_of(tagged_in(row)))
    return rows


def read_inline(path: Path, ids: bool = False) -> list[Row]:
    """Rows whose tags stand, unchecked, in `entities` or in `text`."""
    if _is_conll(path):
        return _read_conll(path)
    return _read_clip_list(path) if _is_clip_list(path) else read_utterances(path, ids)


def tagged_in(row: Row) -> Tagged:
    """Of the column `entities` or, where that is empty, of `text`."""
    if has_wordless_tag(inline := row.get(COLUMN) or row["text"]):
        raise UserError(f"{row.where}: a tag has no word; write it first, as in <B-PERS> محمد")
    return Tagged.parse(inline)


def cells_of(sentence: Tagged) -> dict[str, str]:
    return {"text": sentence.text, COLUMN: str(sentence)}


def has_ids(path: Path) -> bool:
    """Whether the file is CoNLL that names its sentences."""
    return bool(_ID_LINE.fullmatch(_first_line(path)))


def write_conll(stream: TextIO, rows: Iterable[Mapping[str, str]]) -> None:
    for row in rows:
        lines = (f"{word} {tag}\n" for word, tag in Tagged.parse(row[COLUMN]))
        stream.writelines([f"# id = {row['id']}\n", *lines, "\n"])


def write_clip_list(stream: TextIO, rows: Iterable[Mapping[str, str]]) -> None:
    for row in rows:
        tagged = Tagged.parse(row[COLUMN])
        words = (word if tag == OUTSIDE else f"‹{word} {tag}>" for word, tag in tagged)
        stream.write(f"{Path(row['path']).name},{' '.join(words)}\n")


def _is_conll(path: Path) -> bool:
    """By its suffix, or by a first line that is a word and its tags."""
    by_suffix = table_format(path) in (".conll", ".bio")
    return by_suffix or has_ids(path) or bool(_TOKEN_LINE.fullmatch(_first_line(path)))


def _first_line(path: Path) -> str:
    can_be_read_twice = path.is_file() and not is_table(path)
    return next(filter(str.strip, read_lines(path)), "") if can_be_read_twice else ""


def _is_clip_list(path: Path) -> bool:
    """A CSV whose rows start with an audio file, under no header with a column `text`."""
    if table_format(path) != ".csv":
        return False
    lines = [*filter(str.strip, read_lines(path)), "", ""]
    has_header = {"id", "text"} <= set(re.findall(r"\w+", lines[0].lower()))
    return not has_header and any(map(_CLIP_LINE.fullmatch, lines[:2]))


def _read_clip_list(path: Path) -> list[Row]:
    """All that follows a line's first comma is its sentence."""
    rows: list[Row] = []
    for number, line in enumerate(read_lines(path), 1):
        if found := _CLIP_LINE.fullmatch(line):
            cells = {"id": Path(found[1]).stem, "path": found[1], "text": found[2].strip(' "')}
            rows.append(Row(cells, path, number))
        elif rows and line.strip(" ,;\t"):
            raise UserError(f"{path}:{number}: write a clip's file name, a comma and its sentence")
    return rows


def _read_conll(path: Path) -> list[Row]:
    rows: dict[str, Row] = {}
    lines = enumerate(read_lines(path), 1)
    for filled, group in groupby(lines, lambda line: bool(line[1].strip())):
        if not filled or not (block := [x for x in group if not x[1].startswith("-DOCSTART-")]):
            continue
        named = _ID_LINE.fullmatch(block[0][1])
        tokens = [_token(line, f"{path}:{number}") for number, line in block[bool(named) :]]
        words, tags = tuple(word for word, _ in tokens), _flattened([tags for _, tags in tokens])
        name = named[1] if named else str(len(rows) + 1)
        row = Row({"id": name, **cells_of(Tagged(words, tags))}, path, block[0][0])
        if rows.setdefault(name, row) is not row:
            raise UserError(f"{row.where}: id '{name}' repeats line {rows[name].line}")
    return list(rows.values())


def _token(line: str, where: str) -> tuple[str, list[str]]:
    if _ID_LINE.fullmatch(line):
        raise UserError(f"{where}: a blank line must come before a sentence's id")
    if not (found := _TOKEN_LINE.fullmatch(line)):
        raise UserError(f"{where}: write a word and then its tag, such as O, B-PERS or I-PERS")
    return found[1], [tag for tag in found[2].upper().split() if tag != OUTSIDE]


@dataclass
class _Nested:
    opening: str
    start: int
    end: int


def _flattened(tags: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The longest entity wins its words; of two as long, the one that is listed first."""
    flat = [OUTSIDE] * len(tags)
    for span in sorted(_nested(tags), key=lambda span: span.start - span.end):
        if set(flat[span.start : span.end]) == {OUTSIDE}:
            inside = [f"I{span.opening[1:]}"] * (span.end - span.start - 1)
            flat[span.start : span.end] = [span.opening, *inside]
    return tuple(flat)


def _nested(tags: Sequence[Sequence[str]]) -> Iterator[_Nested]:
    """An I- tag continues the oldest entity of its type that reaches its word."""
    spans: list[_Nested] = []
    for place, own in enumerate(tags):
        for tag in own:
            reaching = (s for s in spans if s.end == place and f"I{s.opening[1:]}" == tag)
            if continued := next(reaching, None):
                continued.end += 1
            else:
                spans.append(_Nested(tag, place, place + 1))
    return iter(spans)
