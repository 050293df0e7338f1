"""SentencePiece pieces of vowelled words."""

from __future__ import annotations

import io
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable

from nutq.lexicon.units.base import Spellings, Units
from nutq.text import LETTERS, is_fully_marked, normalize, strip_daggers
from nutq.text.script import MARK_SIGNS

_ALPHABET = LETTERS + MARK_SIGNS


class PieceUnits(Units):
    """No piece crosses a word boundary, and each letter and mark is one, so any word is spelt."""

    kind = "pieces"
    name = "SentencePiece pieces"

    def __init__(self, model: str, english: bool = False) -> None:
        """`model` is SentencePiece's file in base 64."""
        from sentencepiece import SentencePieceProcessor

        self._model = model
        self._processor = SentencePieceProcessor(model_proto=b64decode(model))
        known = range(1, len(self._processor))  # piece 0 is <unk>
        super().__init__([self._processor.id_to_piece(piece) for piece in known], english)

    @classmethod
    def train(cls, words: Iterable[str], size: int, english: bool = False) -> PieceUnits:
        """At most `size` pieces of the fully marked words among these normalized ones."""
        from sentencepiece import SentencePieceTrainer

        counts = Counter(map(strip_daggers, filter(is_fully_marked, words)))
        counts.update(_ALPHABET)
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(sorted(counts.elements())),
            model_writer=model,
            vocab_size=size + 1,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",  # NFKC would put each shadda after its vowel
            split_by_unicode_script=False,  # marks belong to no script
            add_dummy_prefix=False,  # the boundary is a unit of its own
            bos_id=-1,
            eos_id=-1,
            num_threads=1,  # the same pieces on every machine
            minloglevel=2,
        )
        return cls(b64encode(model.getvalue()).decode(), english)

    def _arguments(self) -> dict[str, object]:
        return {**super()._arguments(), "model": self._model}

    def _spell_arabic(self, form: str) -> Spellings:
        pieces = self._processor.encode(strip_daggers(form))
        return [(tuple([piece + self.boundary for piece in pieces]), 1.0)]

    def _read_word(self, ids: list[int]) -> str:
        return normalize("".join(self.symbols[unit] for unit in ids))
