"""Scores as aligned plain text."""

from __future__ import annotations

from collections.abc import Mapping

from nutq.report.tables import (
    Figure,
    Table,
    figures,
    group_table,
    mark_table,
    rate_title,
    reference_table,
    tag_table,
)
from nutq.score.bootstrap import Comparison
from nutq.score.result import Result

_SIGNIFICANT = 0.05


def format_result(result: Result) -> str:
    tables = [
        _rate_table(result),
        mark_table(result.scores),
        tag_table(result.scores),
        reference_table(result),
        *(group_table(result, column) for column in result.group_by),
    ]
    return "\n".join(map(_aligned, filter(None, tables)))


def format_comparison(comparisons: Mapping[str, Comparison]) -> str:
    return _aligned(
        [
            {
                "Rate": rate_title(name),
                "A": Figure(one.first),
                "B": Figure(one.second),
                "B - A": f"{one.difference:+.2f}",
                "95% interval": "{:+.2f} to {:+.2f}".format(*one.interval) if one.interval else "",
                "p": f"{one.p_value:.2g}",
                "Better": _verdict(name, one),
            }
            for name, one in comparisons.items()
        ]
    )


def _verdict(name: str, comparison: Comparison) -> str:
    if comparison.p_value >= _SIGNIFICANT:
        return ""
    return "B" if (comparison.difference > 0) == (name in ("precision", "recall", "f1")) else "A"


def _rate_table(result: Result) -> Table:
    table: Table = []
    edits = result.scores.breakdowns.get("edits", {})
    for name, figure in figures(result).items():
        row: dict[str, object] = {"Rate": rate_title(name), "%": figure.number}
        if figure.value is not None:
            rate = result.scores.rates[name]
            row |= {"95% interval": figure.range} if figure.interval else {}
            row |= {"Count": rate.counts.sum(), "Of": rate.totals.sum()}
            kinds = list(edits.get(name, {}).items())[1:]
            row |= {kind[:3].capitalize(): count for kind, count in kinds}
        table.append(row)
    return table


def _aligned(table: Table) -> str:
    if not table:
        return ""
    header = list(dict.fromkeys(name for row in table for name in row))
    lines = [header, *([" ".join(str(row.get(n, "")).split()) for n in header] for row in table)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    padded = ([label.ljust(first), *map(str.rjust, cells, widths)] for label, *cells in lines)
    return "".join("  ".join(cells).rstrip() + "\n" for cells in padded)
