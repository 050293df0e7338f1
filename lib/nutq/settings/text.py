from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class TextSettings:
    """How raw text becomes sentences for the language and text models."""

    # By source name; a source that is not named here is judged by its marks.
    vowelling: dict[str, Literal["full", "partial", "none"]] = field(default_factory=dict)
    drop_lists: bool = True  # leave out tables, rows of numbers and long runs of short items
    mend: bool = True  # hamza, alif maqsura, ta marbuta and spacing, in text not fully vowelled
    held_out_share: float = 0.05  # of the sentences that stand once in a text, rounded down
    held_out_sentences: int = 2000  # but no more than this
    seed: int = 0  # which sentences are held out

    def __post_init__(self) -> None:
        if not 0 <= self.held_out_share < 1:
            raise ValueError("held_out_share must be at least 0 and below 1")
        if self.held_out_sentences < 0:
            raise ValueError("held_out_sentences must not be negative")
