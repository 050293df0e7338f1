"""Settings of the acoustic model: its training, its inference, and its adaptation."""

from dataclasses import dataclass
from typing import Literal

from nutq.settings.checks import fractions, not_negative, positive, require
from nutq.settings.models import TrainingSettings

FROM_SCRATCH = "conformer"
Precision = Literal["auto", "float32", "bfloat16", "int8"]


@dataclass(frozen=True)
class AugmentationSettings:
    slowest_tempo: float = 0.9
    fastest_tempo: float = 1.1
    lowest_pitch: float = 0.92  # multiplies every frequency, as another voice would
    highest_pitch: float = 1.15
    reverberation: float = 0.25  # the share of utterances that are heard in a simulated room
    bandwidth: float = 0.25  # the share that lose their lowest and highest frequencies
    noise: float = 0.35  # the share that get coloured noise
    lowest_snr: float = 10.0  # in dB; the highest is 30 more
    frequency_mask: int = 8  # SpecAugment: the widest band, in mel bins
    time_mask_share: float = 0.03  # SpecAugment: the most that is masked of an utterance

    def __post_init__(self) -> None:
        require(0 < self.slowest_tempo <= self.fastest_tempo, "0 < slowest_tempo <= fastest_tempo")
        require(
            0.5 <= self.lowest_pitch <= self.highest_pitch <= 2,
            "0.5 <= lowest_pitch <= highest_pitch <= 2",
        )
        fractions(self, "reverberation", "bandwidth", "noise", "time_mask_share")
        not_negative(self, "frequency_mask")


@dataclass(frozen=True)
class PriorSettings:
    """How far the text model guides training where a transcript lacks its marks."""

    exponent: float = 0.7  # tempers its probabilities; at 0 all marks are alike
    floor: float = 0.003  # no mark is less likely than this, so that the audio can overrule it

    def __post_init__(self) -> None:
        fractions(self, "exponent", "floor")


@dataclass(frozen=True)
class ConformerSettings:
    width: int = 256
    layers: int = 12

    def __post_init__(self) -> None:
        positive(self, "width", "layers")
        require(self.width % 8 == 0, "width must be a multiple of 8")


@dataclass(frozen=True)
class AcousticSettings:
    # A checkpoint, by its name on the hub or its folder; or "conformer", to start from scratch.
    encoder: str = "openai/whisper-small"
    frozen_share: float = 0.67  # of a pretrained encoder's layers: the lowest keep their weights
    pool_after: int = 0  # Whisper: halve the frame rate above this many layers; 0 for nowhere
    context: int = 384  # the width of new convolutions below the head; 0 for a linear head alone
    fine_tune: bool = True  # false takes a published CTC checkpoint as it is
    encoder_learning_rate: float = 1.5e-4  # training.learning_rate is the head's
    batch_seconds: float = 20.0
    balance: float = 0.35  # an epoch repeats a set n times shorter than the longest n ** this times
    intermediate_weight: float = 0.0  # of a second CTC loss, halfway up the trained layers
    teacher: str = ""  # the folder acoustic/ of another run with the same units, to distil
    teacher_weight: float = 0.5
    engine: Literal["auto", "numba", "k2"] = "auto"  # of the loss; auto is k2 on a GPU
    processes: int = 1  # on this machine, a GPU each; they share training.accumulation
    prior: PriorSettings = PriorSettings()
    conformer: ConformerSettings = ConformerSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    training: TrainingSettings = TrainingSettings(learning_rate=1e-3)

    def __post_init__(self) -> None:
        positive(self, "batch_seconds", "processes")
        fractions(self, "frozen_share", "encoder_learning_rate", "balance")
        fractions(self, "intermediate_weight", "teacher_weight")
        not_negative(self, "pool_after", "context")

    def frozen_layers(self, layers: int) -> int:
        return 0 if self.encoder == FROM_SCRATCH else round(self.frozen_share * layers)


@dataclass(frozen=True)
class InferenceSettings:
    precision: Precision = "auto"  # of the acoustic model; auto: bfloat16 where it is native


@dataclass(frozen=True)
class AdaptationSettings:
    passes: int = 0  # after the first; with any, the results gain the system `adapted`
    least_confidence: float = 0.5  # a word of the last pass that is less sure teaches nothing
    seconds: float = 120.0  # a speaker's transform learns from this much of their latest speech
    steps: int = 32  # in each pass
    learning_rate: float = 0.02

    def __post_init__(self) -> None:
        require(0 <= self.passes <= 2, "passes must be 0, 1 or 2")
        fractions(self, "least_confidence")
        positive(self, "seconds", "steps", "learning_rate")
