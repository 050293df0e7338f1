from dataclasses import dataclass
from typing import Literal

MAX_ORDER = 5


@dataclass(frozen=True)
class LmSettings:
    """The n-gram models: one per source, their mixture, and its pruned copy for the first pass."""

    over: Literal["classes", "forms"] = "classes"  # its words: bare, or vowelled as written
    order: int = 4
    smoothing: Literal["kneser_ney", "katz"] = "kneser_ney"
    dev_share: float = 0.5  # dev's say in the weights; the held-out slices share the rest
    size: int = 20_000_000  # the most n-grams above the unigrams, in the full model
    first_pass_order: int = 3
    first_pass_size: int = 300_000  # the same, in the model that the graph holds
    arpa: tuple[str, ...] = ()  # your own models, mixed in beside the sources
    arpa_only: bool = False  # use those models alone
    lmplz: str = "lmplz"  # KenLM's program, for large sources; utils/build_lmplz.sh builds it
    lmplz_words: int = 30_000_000  # a source of more words than this is large
    lmplz_memory: str = "2G"
    lmplz_prune: tuple[int, ...] = (0, 0, 1)  # by order: drop n-grams seen this often or less

    def __post_init__(self) -> None:
        for key in ("order", "first_pass_order"):
            if not 1 <= getattr(self, key) <= MAX_ORDER:
                raise ValueError(f"{key} must be from 1 to {MAX_ORDER}")
        for key in ("size", "first_pass_size", "lmplz_words"):
            if getattr(self, key) < 0:
                raise ValueError(f"{key} must not be negative")
        if not 0 <= self.dev_share <= 1:
            raise ValueError("dev_share must be from 0 to 1")
        if self.arpa_only and not self.arpa:
            raise ValueError("arpa_only needs at least one file in arpa")
