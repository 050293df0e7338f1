from dataclasses import dataclass


@dataclass(frozen=True)
class RefineSettings:
    """What the stage `refine` does. By default, nothing."""

    pronunciations: bool = False  # estimate the forms' probabilities again, from alignments
    lexicon_weight: float = 5.0  # a word's earlier probabilities count as this many alignments

    def __post_init__(self) -> None:
        if self.lexicon_weight <= 0:
            raise ValueError("lexicon_weight must be above 0")
