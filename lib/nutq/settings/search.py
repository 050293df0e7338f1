"""Settings of the decoding graph and of the search through it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GraphSettings:
    # After a history, a word has only forms at least this likely, and always its likeliest.
    # The others are reached by backing off.
    min_form_probability: float = 0.01

    def __post_init__(self) -> None:
        if not 0 <= self.min_form_probability <= 1:
            raise ValueError("min_form_probability must lie between 0 and 1")


@dataclass(frozen=True)
class Weights:
    """How a path's scores are summed. The acoustic score has weight 1."""

    lm: float = 0.75
    pronunciation: float = 0.75
    word: float = 1.5  # added once for each word


@dataclass(frozen=True)
class SearchSettings:
    """Beams are in nats of acoustic score."""

    beam: float = 20.0  # a hypothesis may lie this far below the best of its frame
    unit_beam: float = 16.0  # a unit this far below the best of its frame is not tried
    max_active: int = 1000  # hypotheses kept per frame
    lattice_beam: float = 6.0  # the lattice holds the paths this close to the best
    max_arcs_per_frame: int = 20  # on average; a denser lattice gets a narrower beam
    max_histories: int = 32  # LM histories that rescoring keeps at one point in time
    weights: Weights = Weights()

    def __post_init__(self) -> None:
        for name in ("beam", "unit_beam", "max_active", "max_arcs_per_frame", "max_histories"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0")
        if self.lattice_beam < 0:
            raise ValueError("lattice_beam cannot be negative")
        if self.weights.lm < 0 or self.weights.pronunciation < 0:
            raise ValueError("weights.lm and weights.pronunciation cannot be negative")
