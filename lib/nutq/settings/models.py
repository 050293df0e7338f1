"""Settings of the speech data, and of the models that are trained."""

from dataclasses import dataclass, field
from typing import Literal


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def _positive(section: object, *keys: str) -> None:
    for key in keys:
        _require(getattr(section, key) > 0, f"{key} must be positive")


def _fractions(section: object, *keys: str) -> None:
    for key in keys:
        _require(0 <= getattr(section, key) <= 1, f"{key} must lie between 0 and 1")


@dataclass(frozen=True)
class DataSettings:
    layout: str = "table"  # the program in local/ that reads the corpus
    # By corpus or by set, as in "hadith" or "hadith/test". Any other set's is inferred.
    vowelling: dict[str, Literal["full", "partial", "none"]] = field(default_factory=dict)
    skip_bad_rows: bool = False  # set aside rows with bad audio or no words, instead of stopping
    held_out_share: float = 0.05  # of train; the text+ASR model learns real errors from it
    dev_share: float = 0.05  # of train, where no corpus has a dev set

    def __post_init__(self) -> None:
        shares = self.held_out_share, self.dev_share
        _require(all(0 < share < 0.5 for share in shares), "shares lie between 0 and 0.5")


@dataclass(frozen=True)
class TrainingSettings:
    epochs: float = 30.0
    max_steps: int = 100_000  # training ends here even if the epochs have not
    learning_rate: float = 3e-3  # the peak; it rises over the warm-up, then falls to zero
    warmup_share: float = 0.05
    weight_decay: float = 0.01
    max_gradient_norm: float = 1.0
    evaluations: int = 10  # on dev, evenly spaced; the best one's weights are kept
    patience: int = 4  # stop after this many evaluations without a better one
    checkpoint_seconds: float = 120.0  # an interrupted run loses at most this much
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 where it is native
    seed: int = 0

    def __post_init__(self) -> None:
        _positive(self, "epochs", "max_steps", "evaluations", "patience")
        _positive(self, "learning_rate", "max_gradient_norm")
        _fractions(self, "warmup_share", "weight_decay")


@dataclass(frozen=True)
class AugmentationSettings:
    slowest_tempo: float = 0.9
    fastest_tempo: float = 1.1
    frequency_warp: float = 0.08  # stretch the spectrum by up to this share, as another voice would
    frequency_mask: int = 8  # SpecAugment: the widest band, in mel bins
    time_mask_share: float = 0.03  # SpecAugment: the most that is masked of an utterance

    def __post_init__(self) -> None:
        _require(0 < self.slowest_tempo <= self.fastest_tempo, "0 < slowest_tempo <= fastest_tempo")
        _require(0 <= self.frequency_warp <= 0.5, "frequency_warp must lie between 0 and 0.5")
        _fractions(self, "time_mask_share")


@dataclass(frozen=True)
class AcousticSettings:
    encoder: str = "openai/whisper-base"  # a Whisper checkpoint: its name on the hub, or a folder
    frozen_layers: int = 2  # the lowest layers keep their pretrained weights
    encoder_learning_rate: float = 1.5e-4  # training.learning_rate is the head's
    batch_seconds: float = 20.0
    augmentation: AugmentationSettings = AugmentationSettings()
    training: TrainingSettings = TrainingSettings()

    def __post_init__(self) -> None:
        _positive(self, "batch_seconds")
        _fractions(self, "encoder_learning_rate")
        _require(self.frozen_layers >= 0, "frozen_layers cannot be negative")


@dataclass(frozen=True)
class TextModelSettings:
    width: int = 256  # of each direction of each LSTM layer
    layers: int = 2
    dropout: float = 0.1
    batch_letters: int = 2000
    source_exponent: float = 0.5  # a source's share of training is its size to this power
    training: TrainingSettings = TrainingSettings(max_steps=10_000)

    def __post_init__(self) -> None:
        _positive(self, "width", "layers", "batch_letters")
        _fractions(self, "dropout", "source_exponent")


@dataclass(frozen=True)
class TextAsrSettings:
    width: int = 256
    layers: int = 2
    dropout: float = 0.1
    batch_letters: int = 1500
    consistency: float = 0.5  # in training, ASR text less like the transcript than this is not used
    pretraining: TrainingSettings = TrainingSettings(max_steps=1500, learning_rate=1.5e-3)
    training: TrainingSettings = TrainingSettings(epochs=8.0, max_steps=2000, learning_rate=2e-4)

    def __post_init__(self) -> None:
        _positive(self, "width", "layers", "batch_letters")
        _fractions(self, "dropout", "consistency")
        _require(self.width % 8 == 0, "width must be a multiple of 8")
