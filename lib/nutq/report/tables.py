"""The tables that every form of report shares. A table is a list of rows, each cells by heading."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nutq.score.bootstrap import Interval
from nutq.score.evaluation import Evaluation
from nutq.score.result import Result, groups
from nutq.score.scores import Scores

Table = list[dict[str, object]]

TASK_TITLES = {"asr": "Recognition", "diacritics": "Diacritization", "entities": "Named entities"}
RATE_TITLES = {
    "wer_surface": "Surface WER",
    "cer_surface": "Surface CER",
    "wer_lexical": "Lexical WER",
    "cer_lexical": "Lexical CER",
    "mr_wer": "MR-WER",
    "der": "DER",
    "coverage": "Coverage",
    "coverage_reference": "Reference coverage",
    "precision": "Precision",
    "wer": "WER",
    "coer": "CoER",
    "cver": "CVER",
    "f1": "F1",
    "recall": "Recall",
}
_MOST_NAMED = 5


@dataclass(frozen=True)
class Figure:
    """A percentage, perhaps with its interval."""

    value: float | None
    interval: Interval | None = None

    @property
    def number(self) -> str:
        return "–" if self.value is None else f"{self.value:.2f}"

    @property
    def range(self) -> str:
        return f"{self.interval[0]:.2f}–{self.interval[1]:.2f}" if self.interval else ""

    def __str__(self) -> str:
        return f"{self.number} ({self.range})" if self.interval else self.number


def rate_title(name: str) -> str:
    measure, _, setting = name.partition(".")
    return f"{measure.upper()} {setting}" if setting else RATE_TITLES.get(name, name)


def figures(result: Result) -> dict[str, Figure]:
    pooled = result.scores.pooled()
    return {name: Figure(value, result.intervals.get(name)) for name, value in pooled.items()}


def system_table(systems: Mapping[str, Result]) -> Table:
    """A row for each system; in diacritization, for each of its three measures."""
    table: Table = []
    for system, result in systems.items():
        rows: dict[str, dict[str, object]] = {}
        for name, figure in figures(result).items():
            measure, _, setting = name.partition(".")
            if setting:
                row = rows.setdefault(measure, {"System": system, "Measure": measure.upper()})
                row[setting] = figure
            elif name != "coverage_reference":
                rows.setdefault("", {"System": system})[rate_title(name)] = figure
        table += rows.values()
    return _without_empty_columns(sorted(table, key=_measure_order))


def group_table(result: Result, column: str) -> Table:
    return _without_empty_columns(
        [
            {column: value or "(blank)", **_main_figures(result.scores, members)}
            for value, members in groups(result.utterances, column).items()
        ]
    )


def reference_table(result: Result) -> Table:
    rows = [{"Reference": name, **_main_figures(s)} for name, s in result.per_reference.items()]
    return _without_empty_columns(rows)


def mark_table(scores: Scores) -> Table:
    """Recognition's errors by mark, the most frequent mark first."""
    by_mark = scores.breakdowns.get("errors_by_mark", {}) if scores.reference_marks.any() else {}
    return [
        {"Mark": mark, **{kind.capitalize(): count for kind, count in counts.items()}}
        for mark, counts in sorted(by_mark.items(), key=lambda item: -item[1]["reference"])
    ]


def tag_table(scores: Scores) -> Table:
    """The errors of CoER by tag."""
    return [
        {"Tag": tag}
        | {kind.capitalize(): count for kind, count in counts.items() if kind != "coer"}
        | {"CoER": Figure(counts["coer"])}
        for tag, counts in scores.breakdowns.get("errors_by_tag", {}).items()
    ]


def notes(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting an evaluation's figures."""
    found = []
    if evaluation.task == "entities":
        if not evaluation.first.scores.rates["coer"].totals.any():
            found.append("The references have no entities, so CoER and CVER are not given.")
    elif not evaluation.has_marks:
        found.append("The references have no marks, so no rate that involves marks is given.")
    elif not evaluation.is_fully_vowelled:
        degree = "partly" if evaluation.vowelling == "partial" else "hardly"
        advice = "the lexical rates and precision" if evaluation.task == "asr" else "excl_wce"
        found.append(
            f"The references are {degree} vowelled, so a right mark on a letter that they leave "
            f"bare counts as an error. Read {advice}."
        )
    if evaluation.overlapping:
        found.append(
            f"{evaluation.overlapping} of the {len(evaluation.first.scores)} utterances also stand "
            "in the training or LM text."
        )
    for system, result in evaluation.systems.items():
        found += (f"{system}: {notice}" for notice in notices(result))
    return found


def notices(result: Result) -> list[str]:
    """The utterances that lack a hypothesis, and those whose hypothesis is ill-formed."""
    causes = {
        "missing": "no hypothesis, counted as deleted",
        "changed_letters": "a hypothesis that changed letters",
        "stray_tags": "an I- tag that continues no entity, scored as it is",
        "wordless_tags": "a tag that no word follows, left out",
    }
    found = []
    for cause, utterances in result.scores.flagged.items():
        if utterances:
            named = ", ".join(result.utterances[index]["id"] for index in utterances[:_MOST_NAMED])
            more = ", ..." if utterances[_MOST_NAMED:] else ""
            share = f"{len(utterances)} of {len(result.scores)} utterances"
            found.append(f"{share} with {causes[cause]}: {named}{more}")
    return found


def _main_figures(scores: Scores, utterances: Sequence[int] | None = None) -> dict[str, object]:
    return {"Utterances": len(scores if utterances is None else utterances)} | {
        rate_title(name): Figure(value)
        for name, value in scores.pooled(utterances).items()
        if not name.startswith("coverage") and not name.endswith("woce")
    }


def _measure_order(row: Mapping[str, object]) -> int:
    return ("DER", "WER", "SER").index(str(row.get("Measure", "DER")))


def _without_empty_columns(table: Table) -> Table:
    filled = {name for row in table for name, cell in row.items() if cell != Figure(None)}
    return [{name: cell for name, cell in row.items() if name in filled} for row in table]
