"""Settings of Whisper as an encoder-decoder. It is batched and augmented as `acoustic` says."""

from dataclasses import dataclass

from nutq.settings.checks import fractions, not_negative, positive
from nutq.settings.models import TrainingSettings


@dataclass(frozen=True)
class WhisperSettings:
    model: str = ""  # a checkpoint, by its name on the hub or its folder; "" for no Whisper
    fine_tune: bool = True  # false takes the checkpoint as it is
    beam: int = 5  # the default of the saved model
    frozen_encoder_layers: int = 0  # the lowest layers keep their pretrained weights
    frozen_decoder_layers: int = 0
    encoder_learning_rate: float = 1e-4  # training.learning_rate is the decoder's
    training: TrainingSettings = TrainingSettings(epochs=5.0, learning_rate=1e-4)

    def __post_init__(self) -> None:
        positive(self, "beam")
        not_negative(self, "frozen_encoder_layers", "frozen_decoder_layers")
        fractions(self, "encoder_learning_rate")
