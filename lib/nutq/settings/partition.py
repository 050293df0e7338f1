"""Settings of the partitioner, which finds speech and its speakers."""

from dataclasses import dataclass
from typing import Literal

from nutq.settings.checks import fractions, not_negative, positive, require


@dataclass(frozen=True)
class PartitionSettings:
    """Times are in seconds."""

    detector: Literal["silero", "energy"] = "silero"  # energy suits short queries in a quiet room
    threshold: float = 0.5  # of the detector's score, at which speech begins
    pause: float = 0.4  # a silence this long ends a piece
    padding: float = 0.2  # kept before and after the speech of a piece
    longest_piece: float = 25.0
    speaker_distance: float = 2.0  # in nats a frame; voices closer than this are one speaker

    def __post_init__(self) -> None:
        fractions(self, "threshold")
        positive(self, "threshold", "pause", "speaker_distance")
        not_negative(self, "padding")
        require(2 <= self.longest_piece <= 600, "longest_piece must lie between 2 and 600")
