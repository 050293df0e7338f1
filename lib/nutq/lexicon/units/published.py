"""The characters of a published CTC checkpoint."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from nutq.errors import UserError
from nutq.lexicon.units.base import CharacterUnits, Spellings
from nutq.text import LETTERS, MARKS, is_arabic, normalize, split_marks
from nutq.text.script import DAMMA, FATHA, KASRA, MARK_SIGNS

# What a checkpoint that lacks a letter writes in its place.
_PLAINER = dict(zip("آأإؤئىةپچژڤگ", "اااوييهبجزفك", strict=True))


class PublishedUnits(CharacterUnits):
    """Each mark is a unit, so a shadda and its vowel may come in either order. A mark that the
    checkpoint lacks is not written, and its outputs that are not Arabic read as nothing."""

    kind = "published"
    name = "the checkpoint's characters"

    def __init__(self, characters: Sequence[str], rows: Sequence[int], english: bool = False):
        """`rows` has each unit's output in the checkpoint: the blank's, the boundary's, and those
        of the characters."""
        super().__init__(characters, english)
        self.rows = list(rows)
        self._readings = [symbol if _is_script(symbol) else "" for symbol in self.symbols]
        self.writes_marks = {FATHA, DAMMA, KASRA} <= set(characters)
        written = {c: c if c in characters else _PLAINER.get(c, c) for c in LETTERS}
        self.letter_ids = {c: self._ids[own] for c, own in written.items() if own in characters}
        signs = {sign for sign in MARK_SIGNS if self.writes_marks and sign in characters}
        self.mark_spellings = tuple(
            tuple(permutations([self._ids[sign] for sign in mark if sign in signs]))
            for mark in MARKS
        )

    @classmethod
    def of(cls, checkpoint: str, english: bool = False) -> PublishedUnits:
        from transformers import AutoConfig, Wav2Vec2CTCTokenizer
        from transformers.utils import cached_file

        try:
            config = AutoConfig.from_pretrained(checkpoint, trust_remote_code=False)
            if not any(name.endswith("ForCTC") for name in config.architectures or ()):
                raise ValueError("it has no CTC head")
            cached_file(checkpoint, "vocab.json")  # for its message, if there is none
            tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(checkpoint)
            symbols = dict(enumerate(tokenizer.convert_ids_to_tokens(range(config.vocab_size))))
            if not set(LETTERS) & set(symbols.values()):
                raise ValueError("it writes no Arabic letters")
            rows = {symbol: row for row, symbol in reversed(symbols.items())}
            delimiter = " " if " " in rows else str(tokenizer.word_delimiter_token)
            if not {tokenizer.pad_token, delimiter} <= rows.keys():
                raise ValueError("its outputs lack its tokenizer's blank or word delimiter")
        except (OSError, ValueError, TypeError) as error:
            raise UserError(
                f"units.kind=published cannot use acoustic.encoder '{checkpoint}': {error}"
            ) from None
        first = [rows[tokenizer.pad_token], rows[delimiter]]
        others = [row for row in symbols if row not in first]
        return cls([symbols[row] for row in others], first + others, english)

    def _arguments(self) -> dict[str, object]:
        return {**super()._arguments(), "characters": self.symbols[2:], "rows": self.rows}

    def _spell_arabic(self, form: str) -> Spellings:
        letters, classes = split_marks(form)
        if not all(map(self.letter_ids.__contains__, letters)):
            return []
        # A word keeps to one order of shadda and vowel; mixing them would give 2^n spellings.
        spellings = dict.fromkeys(
            tuple(
                unit
                for letter, mark in zip(letters, classes, strict=True)
                for unit in (self.letter_ids[letter], *self.mark_spellings[mark][order])
            )
            for order in (0, -1)
        )
        return [(ids, 1 / len(spellings)) for ids in spellings]

    def _read_word(self, ids: list[int]) -> str:
        return normalize("".join(self._readings[unit] for unit in ids))


def _is_script(symbol: str) -> bool:
    """Whether it can go on with an Arabic word, as a letter, a mark or a variant of either can."""
    return is_arabic(normalize(f"ب{symbol}ب"))
