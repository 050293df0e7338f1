"""Settings of the text-only diacritizers."""

from dataclasses import dataclass

from nutq.settings.checks import fractions, positive
from nutq.settings.models import TrainingSettings


@dataclass(frozen=True)
class TextModelSettings:
    word_order: int = 3
    letter_order: int = 5
    # Sources vowel alike words differently. The output follows these; by default, the transcripts.
    imitate: tuple[str, ...] = ()
    as_written: bool = False  # a letter that a full source leaves bare, as إ may be, stays bare
    network: bool = True  # without it the n-grams are the text model, and nothing is trained
    letter_width: int = 128
    word_width: int = 256  # of each direction of each LSTM layer
    layers: int = 2
    dropout: float = 0.1
    hidden_share: float = 0.05  # of the words in training are read without the n-grams' evidence
    batch_letters: int = 4000
    source_exponent: float = 0.6  # a source's share of training is its size to this power
    training: TrainingSettings = TrainingSettings(max_steps=10_000)

    def __post_init__(self) -> None:
        positive(self, "word_order", "letter_order", "letter_width", "word_width", "layers")
        positive(self, "batch_letters")
        fractions(self, "dropout", "hidden_share", "source_exponent")
