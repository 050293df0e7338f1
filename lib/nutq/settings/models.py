"""Settings of the speech data, and of training, and of the models of text."""

from dataclasses import dataclass, field
from typing import Literal

from nutq.settings.checks import fractions, positive, require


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
        require(all(0 < share < 0.5 for share in shares), "shares lie between 0 and 0.5")


@dataclass(frozen=True)
class TrainingSettings:
    epochs: float = 30.0
    max_steps: int = 100_000  # training ends here even if the epochs have not
    accumulation: int = 1  # batches in each step, however many processes share them
    learning_rate: float = 3e-3  # the peak; it rises over the warm-up, then falls
    final_learning_rate: float = 0.0
    schedule: Literal["linear", "cosine"] = "linear"  # the shape of the fall
    warmup_share: float = 0.05
    optimizer: Literal["adamw", "adam"] = "adamw"  # adam adds its decay to the gradient, as L2
    beta2: float = 0.98
    weight_decay: float = 0.01
    max_gradient_norm: float = 1.0
    evaluations: int = 10  # on dev, evenly spaced; the best one's weights are kept
    patience: int = 4  # stop after this many evaluations without a better one
    averaged: int = 1  # the mean of this many last evaluations' weights is kept, if it is better
    checkpoint_seconds: float = 120.0  # an interrupted run loses at most this much
    # auto: bfloat16 where it is native, float16 on older GPUs, and float32 on other CPUs
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        positive(self, "epochs", "max_steps", "accumulation", "evaluations", "patience")
        positive(self, "averaged", "learning_rate", "max_gradient_norm")
        fractions(self, "warmup_share", "weight_decay")
        require(0 <= self.beta2 < 1, "beta2 must be 0 or more, and below 1")
        require(
            0 <= self.final_learning_rate <= self.learning_rate,
            "final_learning_rate must lie between 0 and learning_rate",
        )
