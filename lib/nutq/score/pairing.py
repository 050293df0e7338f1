"""Files of references and hypotheses, paired utterance by utterance."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nutq.errors import UserError
from nutq.score import nist
from nutq.tables import Row, is_table, read_utterances
from nutq.tables.reading import table_format
from nutq.text import from_buckwalter, to_buckwalter

_LATIN_PREFIX = "@@LAT"  # how the MGB corpora set a Latin word apart
_NOT_BUCKWALTER = {"<unk>", "<UNK>", "<s>", "</s>", "{", "}"}  # tags, and an alternation's braces


@dataclass(frozen=True)
class Transcripts:
    """One file's row for each utterance of the set, or None where it has none."""

    path: Path
    rows: list[Row | None]

    @property
    def texts(self) -> list[str | None]:
        return [row["text"] if row else None for row in self.rows]


@dataclass(frozen=True)
class Pairing:
    utterances: list[Row]  # each from the first reference that has it
    references: list[Transcripts]
    hypotheses: list[Transcripts]
    notices: list[str]


def pair_files(
    references: Sequence[Path],
    hypotheses: Sequence[Path],
    ids: bool = False,
    buckwalter: bool = False,
    common: bool = False,
) -> Pairing:
    """Pair by id, or by position if any file is plain lines. A CTM pairs with an STM by time."""
    paths = [*references, *hypotheses]
    files = _read(references, hypotheses, ids)
    by_line = not ids and any(map(_is_plain_text, paths))
    if by_line:
        _drop_blank_ends(files)
    if buckwalter:
        for row in (row for rows in files for row in rows):
            row["text"] = " ".join(map(_from_buckwalter, row["text"].split()))
    keyed: list[dict[int | str, Row]] = [
        {index if by_line else row["id"]: row for index, row in enumerate(rows)} for rows in files
    ]
    utterances: dict[int | str, Row] = {}
    for rows in keyed[: len(references)]:
        utterances |= {key: row for key, row in rows.items() if key not in utterances}
    if not utterances:
        raise UserError(f"{references[0]}: there are no references")
    notices = []
    if by_line and _is_plain_text(paths[0]) and _starts_with_ids(files[0]):
        notices.append(f"{paths[0]}: if the first word of each line is its id, give --ids")
    if common:
        utterances = {key: row for key, row in utterances.items() if all(key in k for k in keyed)}
        if left_out := len(set().union(*keyed)) - len(utterances):
            notices.append(f"{left_out} utterances that some file lacks are left out")
        if not utterances:
            raise UserError(f"no utterance stands in all of {', '.join(map(str, paths))}")
    else:
        for rows in keyed[len(references) :]:
            _refuse_strays([row for key, row in rows.items() if key not in utterances], by_line)
    paired = [
        Transcripts(path, [rows.get(key) for key in utterances])
        for path, rows in zip(paths, keyed, strict=True)
    ]
    split = len(references)
    return Pairing(list(utterances.values()), paired[:split], paired[split:], notices)


def _is_plain_text(path: Path) -> bool:
    return not is_table(path) and table_format(path) not in (".trn", ".stm", ".ctm")


def _read(references: Sequence[Path], hypotheses: Sequence[Path], ids: bool) -> list[list[Row]]:
    formats = [list(map(table_format, paths)) for paths in (references, hypotheses)]
    if formats[0] == [".stm"] and set(formats[1]) == {".ctm"}:
        segments = nist.read_stm(references[0])
        scored = [segment for segment in segments if not nist.is_ignored(segment)]
        return [scored, *(nist.read_ctm(path, segments) for path in hypotheses)]
    if {".stm", ".ctm"} & {*formats[0], *formats[1]}:
        raise UserError("scoring by time takes one .stm file of references and .ctm hypotheses")
    return [
        nist.read_trn(path) if table_format(path) == ".trn" else read_utterances(path, ids)
        for path in (*references, *hypotheses)
    ]


def _drop_blank_ends(files: list[list[Row]]) -> None:
    """Blank lines after the last that holds text in any file are not utterances."""
    end = max(
        (index for rows in files for index, row in enumerate(rows, 1) if row["text"].strip()),
        default=0,
    )
    for rows in files:
        del rows[end:]


def _starts_with_ids(rows: Sequence[Row]) -> bool:
    firsts = [row["text"].split()[0] for row in rows if row["text"].strip()]
    return len(set(firsts)) == len(firsts) > 1 and all(re.search("[0-9]", word) for word in firsts)


def _from_buckwalter(word: str) -> str:
    if word.startswith(_LATIN_PREFIX):  # one word, whatever brackets or Arabic letters it holds
        return "".join(filter(str.isalnum, to_buckwalter(word.removeprefix(_LATIN_PREFIX))))
    return word if word in _NOT_BUCKWALTER else from_buckwalter(word)


def _refuse_strays(strays: Sequence[Row], by_line: bool) -> None:
    if not strays:
        return
    more = f", nor have {len(strays) - 1} more" if strays[1:] else ""
    if by_line:
        raise UserError(
            f"{strays[0].where}: this hypothesis has no reference{more}; text files pair line by "
            "line, or by their first word with --ids"
        )
    raise UserError(
        f"{strays[0].where}: hypothesis '{strays[0]['id']}' has no reference{more}; --common "
        "scores only the utterances that every file has"
    )
