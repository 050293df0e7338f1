from dataclasses import dataclass


@dataclass(frozen=True)
class LexiconSettings:
    """Which vowelled forms each word gets, and how likely each is."""

    transcript_weight: float = 30.0  # a word of the transcripts counts as this many of other text
    smoothing: float = 1.0  # the count that a word's guessed forms share, or else its seen ones
    guess_below: int = 10  # the text model adds forms to words seen vowelled fewer times
    guesses: int = 4  # the most forms that the text model gives a word
    analyzer: bool = False  # add the forms of Buckwalter's analyzer, from the extra `analyzer`
    min_probability: float = 0.001  # rarer forms are dropped, unless the transcripts have them
    max_forms: int = 12  # for a word
    word_lists: tuple[str, ...] = ()  # files of names and other words to add, vowelled or not

    def __post_init__(self) -> None:
        for key in ("transcript_weight", "smoothing", "guess_below", "guesses", "max_forms"):
            if getattr(self, key) <= 0:
                raise ValueError(f"{key} must be above 0")
        if not 0 <= self.min_probability < 1:
            raise ValueError("min_probability must be at least 0 and below 1")
