"""A system's scores with what they are of: the utterances, their groups, and intervals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nutq.errors import UserError
from nutq.score.bootstrap import Interval, Resampling
from nutq.score.scores import Scores, nested
from nutq.tables import Row


@dataclass(frozen=True)
class Result:
    utterances: Sequence[Row]
    scores: Scores
    group_by: Sequence[str] = ()
    resampling: Resampling = Resampling()
    per_reference: dict[str, Scores] = field(default_factory=dict)  # where there are several

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        return self.resampling.intervals(self.scores) if self.resampling.samples else {}

    def as_dict(self) -> dict[str, Any]:
        optional = {
            "intervals": nested(self.intervals),
            "groups": {
                column: {
                    value: {**nested(self.scores.pooled(members)), "utterances": len(members)}
                    for value, members in groups(self.utterances, column).items()
                }
                for column in self.group_by
            },
            "references": {name: scores.as_dict() for name, scores in self.per_reference.items()},
        }
        return self.scores.as_dict() | {key: value for key, value in optional.items() if value}


def column_values(utterances: Sequence[Row], column: str) -> list[str]:
    if not any(column in row for row in utterances):
        first = utterances[0]
        raise UserError(f"{first.file}: no column '{column}' among {', '.join(first)}")
    return [row.get(column, "") for row in utterances]


def groups(utterances: Sequence[Row], column: str) -> dict[str, list[int]]:
    """The places of the utterances that have each value of a column."""
    members = defaultdict(list)
    for index, value in enumerate(column_values(utterances, column)):
        members[value].append(index)
    return dict(sorted(members.items()))
