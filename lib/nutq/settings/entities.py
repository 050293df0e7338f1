"""Settings of the stage `entities`. Speech is batched and augmented as `acoustic` says."""

from dataclasses import dataclass
from typing import Literal

from nutq.settings.checks import fractions, positive, require
from nutq.settings.models import TrainingSettings
from nutq.settings.whisper import WhisperSettings

EntityModel = Literal["tagger", "ctc", "whisper", "bare_whisper"]
EntitySystem = Literal[
    "cascade", "ctc", "whisper", "cascade_ctc", "cascade_bare_whisper", "cascade_whisper"
]


@dataclass(frozen=True)
class TaggerSettings:
    encoder: str = "FacebookAI/xlm-roberta-base"  # by its name on the hub, or its folder
    texts: tuple[str, ...] = ()  # tagged files to learn from, besides the transcripts
    frozen_share: float = 0.5  # of its layers; above 0, the embeddings keep their weights too
    encoder_learning_rate: float = 1.5e-4  # training.learning_rate is the head's
    batch_tokens: int = 400
    max_tokens: int = 512  # a longer text is read in windows that overlap
    training: TrainingSettings = TrainingSettings(
        epochs=5.0, learning_rate=1e-3, warmup_share=0.1, evaluations=5
    )

    def __post_init__(self) -> None:
        positive(self, "batch_tokens")
        fractions(self, "frozen_share", "encoder_learning_rate")
        require(self.max_tokens >= 8, "max_tokens must be 8 or more")


@dataclass(frozen=True)
class EntityCtcSettings:
    """It starts from the run's acoustic model, and freezes as much as that did."""

    encoder_learning_rate: float = 1e-4  # training.learning_rate is the head's
    training: TrainingSettings = TrainingSettings(epochs=10.0, learning_rate=1e-3)

    def __post_init__(self) -> None:
        fractions(self, "encoder_learning_rate")


@dataclass(frozen=True)
class EntitiesSettings:
    models: tuple[EntityModel, ...] = ()  # those to train; with none, the stage has nothing to do
    default: EntitySystem = "cascade"  # if the model lacks this system, the first that it has
    tagger: TaggerSettings = TaggerSettings()
    ctc: EntityCtcSettings = EntityCtcSettings()
    whisper: WhisperSettings = WhisperSettings(model="openai/whisper-small")

    def __post_init__(self) -> None:
        require(self.whisper.fine_tune, "whisper.fine_tune must be true, or it would know no tags")
