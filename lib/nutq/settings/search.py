"""Settings of the decoding graph and of the search through it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class GraphSettings:
    # After a history, a word has only forms at least this likely, and always its likeliest.
    # The others are reached by backing off.
    min_form_probability: float = 0.01
    escape: bool = True  # spell unknown words, where the units give text without a lexicon
    escape_order: int = 5  # of the n-gram model of spellings, in units
    escape_ngrams: int = 40_000  # that model is pruned to this size
    escape_scale: float = 0.8  # multiplies its log probabilities, as the audio also spells

    def __post_init__(self) -> None:
        if not 0 <= self.min_form_probability <= 1:
            raise ValueError("min_form_probability must lie between 0 and 1")
        if self.escape_order < 2 or self.escape_ngrams < 1000:
            raise ValueError("escape_order must be at least 2, and escape_ngrams at least 1000")
        if self.escape_scale < 0:
            raise ValueError("escape_scale cannot be negative")


@dataclass(frozen=True)
class Weights:
    """How a path's scores are summed. The acoustic score has weight 1."""

    lm: float = 1.25
    pronunciation: float = 0.9
    word: float = 1.0  # added once for each word
    spelling: float = 1.0  # of an unknown word's spelling, as a multiple of `lm`
    escape: float = 0.0  # added once more for each unknown word


@dataclass(frozen=True)
class SearchSettings:
    """Beams are in nats of acoustic score."""

    beam: float = 18.0  # a hypothesis may lie this far below the best of its frame
    unit_beam: float = 13.0  # a unit this far below the best of its frame is not tried
    max_active: int = 1000  # hypotheses kept per frame
    lattice_beam: float = 10.0  # the lattice holds the paths this close to the best
    max_arcs_per_frame: int = 20  # on average; a denser lattice gets a narrower beam
    max_histories: int = 32  # LM histories that rescoring keeps at one point in time
    engine: Literal["auto", "numba", "k2"] = "auto"  # for whole sets; auto is k2 on a GPU
    weights: Weights = Weights()  # for pruning, and the start of tuning
    blank_penalty: float = 1.0  # a recognizer takes this from the blank before it searches
    boost: float = 6.0  # added to the LM's log probability for each word of a boosted phrase

    def __post_init__(self) -> None:
        for name in ("beam", "unit_beam", "max_active", "max_arcs_per_frame", "max_histories"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0")
        if self.lattice_beam < 0 or self.boost < 0:
            raise ValueError("lattice_beam and boost cannot be negative")
        if abs(self.blank_penalty) > 10:
            raise ValueError("blank_penalty must lie between -10 and 10")
        if min(self.weights.lm, self.weights.pronunciation, self.weights.spelling) < 0:
            raise ValueError("weights.lm, .pronunciation and .spelling cannot be negative")


@dataclass(frozen=True)
class GrammarSettings:
    """Which test sets also get the system `grammar`, by the name of their corpus."""

    files: dict[str, str] = field(default_factory=dict)  # each a list of phrases
    # Without a file: a corpus's training transcripts, if they repeat at most this many phrases.
    most_stock_phrases: int = 500


@dataclass(frozen=True)
class AblationSettings:
    """A table in the results that adds the parts of the search one by one."""

    enabled: bool = False
    classes: int = 64_000  # in its first lexicon

    def __post_init__(self) -> None:
        if self.classes <= 0:
            raise ValueError("classes must be above 0")
