"""The tagged transcripts of a run, in the form in which recognizers write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from nutq.corpus.sets import read_rows
from nutq.errors import UserError
from nutq.tables import markdown_table, write_table
from nutq.tables.tagged import COLUMN, read_tagged, tagged_in
from nutq.text import normalize, strip_marks
from nutq.text.tags import Tagged, tag_set


def bare(text: str) -> str:
    return strip_marks(normalize(text))


def prepare_entities(data: Path, out: Path) -> str:
    """Write train.tsv and dev.tsv, and return a report. Sets without the column are left out."""
    roles = {
        role: {
            key_of(row): tagged_in(row).rewritten(bare)
            for row in read_rows(data / role)
            if COLUMN in row
        }
        for role in ("train", "held_out", "dev", "test")
    }
    held_out = roles.pop("held_out")
    roles["dev"] = roles["dev"] or held_out
    if not any(sentence.spans for sentence in roles["train"].values()):
        raise UserError(
            f"{data}: no training transcript has an entity; give the tables a column '{COLUMN}'"
        )
    if not roles["dev"]:
        raise UserError(f"{data}: no dev table has the column '{COLUMN}'")
    for role in ("train", "dev"):
        rows = ({"id": key, "text": one.mended()} for key, one in roles[role].items())
        write_table(out / f"{role}.tsv", rows, ["id", "text"])
    return _report(roles)


def read_prepared(folder: Path) -> tuple[dict[str, Tagged], list[str]]:
    """The train and dev transcripts by `key_of`, and the tags of train."""
    train, dev = (
        {row["id"]: tagged_in(row) for row in read_tagged(folder / f"{role}.tsv")}
        for role in ("train", "dev")
    )
    return train | dev, tag_set(train.values())


def key_of(row: Mapping[str, str]) -> str:
    return f"{row['set']}/{row['id']}"


def tag_numbers(sentence: Tagged, tags: Iterable[str]) -> tuple[int, ...]:
    """A type that training lacks counts as no entity."""
    numbers = {tag: number for number, tag in enumerate(tags)}
    return tuple(numbers.get(tag, 0) for tag in sentence.tags)


def _report(roles: Mapping[str, Mapping[str, Tagged]]) -> str:
    counts = {role: Counter[str]() for role in roles}
    for role, sentences in roles.items():
        for one in sentences.values():
            counts[role].update(span.type for span in one.spans)
            counts[role].update({"Utterances": 1, "Stray I- tags": one.strays})
    totals = ["Utterances", "Stray I- tags"]
    types = sorted(set().union(*counts.values()).difference(totals))
    table = [{"": name} | {role: counts[role][name] for role in roles} for name in totals + types]
    return "Entities by type. In training, a stray I- tag becomes B-.\n\n" + markdown_table(table)
