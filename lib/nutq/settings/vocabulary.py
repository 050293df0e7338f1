from dataclasses import dataclass


@dataclass(frozen=True)
class VocabularySettings:
    """Which bare words the lexicon and the language model know."""

    size: int = 250_000  # at most
    dev_share: float = 0.5  # dev's say in the choice; the held-out slices share the rest

    def __post_init__(self) -> None:
        if self.size < 1:
            raise ValueError("size must be at least 1")
        if not 0 <= self.dev_share <= 1:
            raise ValueError("dev_share must be from 0 to 1")
