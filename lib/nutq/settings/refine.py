"""Settings of the stage `refine`, which by default does nothing."""

from dataclasses import dataclass

from nutq.settings.checks import fractions, not_negative, positive
from nutq.settings.models import TrainingSettings


@dataclass(frozen=True)
class MmiSettings:
    weight: float = 0.0  # against CTC's 1 - weight; above 0, the last training is with MMI
    boost: float = 0.5

    def __post_init__(self) -> None:
        fractions(self, "weight")
        not_negative(self, "boost")


@dataclass(frozen=True)
class RefineSettings:
    transcripts: bool = False  # write the training transcripts, vowelled
    passes: int = 0  # of LIMSI's loop: the model vowels its transcripts, and trains on them again
    least_confidence: float = 0.8  # there, a word that is less sure keeps all its vowellings
    exact: bool = False  # trust each transcript to match its audio
    mmi: MmiSettings = MmiSettings()
    encoder_learning_rate: float = 3e-5  # these two are for each further training
    training: TrainingSettings = TrainingSettings(epochs=2.0, learning_rate=3e-4)
    pronunciations: bool = False  # estimate the forms' probabilities again, from alignments
    lexicon_weight: float = 5.0  # a word's earlier probabilities count as this many alignments

    def __post_init__(self) -> None:
        positive(self, "lexicon_weight")
        not_negative(self, "passes")
        fractions(self, "least_confidence", "encoder_learning_rate")
