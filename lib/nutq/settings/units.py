from dataclasses import dataclass
from typing import Literal

_FEWEST_PIECES = 50  # every letter and mark is one


@dataclass(frozen=True)
class UnitsSettings:
    # What the acoustic model writes: letters with marks, SentencePiece pieces of vowelled words,
    # LIMSI's phones, Google's bare graphemes, or the characters of the CTC checkpoint that
    # acoustic.encoder names.
    kind: Literal["letters", "pieces", "phones", "graphemes", "published"] = "letters"
    pieces: int = 256  # for pieces: at most this many
    pause_probability: float = 0.2  # for phones: of a pause before or after a word; 0 for none
    english: bool = False  # spell English words by CMUdict, from the extra `english`

    def __post_init__(self) -> None:
        if self.pieces < _FEWEST_PIECES:
            raise ValueError(f"pieces must be {_FEWEST_PIECES} or more")
        if not 0 <= self.pause_probability < 0.5:
            raise ValueError("pause_probability must be at least 0 and under 0.5")
