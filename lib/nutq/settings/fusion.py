"""Settings for learning the fusion of audio and text."""

from dataclasses import dataclass

from nutq.settings.checks import not_negative


@dataclass(frozen=True)
class FusionSettings:
    utterances: int = 500  # at most, of held-out speech and of dev each; with 0 it is not learnt
    degraded_copies: int = 1  # of each, which show it speech that the acoustic model hears badly

    def __post_init__(self) -> None:
        not_negative(self, "utterances", "degraded_copies")
