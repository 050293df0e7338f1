"""What a model folder says of itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CardSettings:
    notice: str = ""  # shown on stderr whenever the model is opened
    license: str = ""  # as the hub names it, such as "cc-by-4.0"
