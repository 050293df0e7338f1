"""Text as people write it, read into words of letters and mark classes."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, repeat, takewhile

from nutq.text.characters import COMBINERS, HAMZA_ABOVE, MADDA, in_arabic_script, plain
from nutq.text.script import (
    DAGGER,
    FATHA,
    FATHATAN,
    LETTERS,
    MARK_CLASS,
    MARK_SIGNS,
    MARKS,
    SHADDA,
    SUKUN,
    VOWELS,
    is_arabic,
    join_marks,
    split_marks,
    strip_marks,
)

_SIGNS = MARK_SIGNS + DAGGER + COMBINERS
_SCRIPT_LETTER = r"(?=[\u0600-\u08ff])[^\W\d_]"
_OTHER_CHARACTER = r"[^\W_\u0600-\u08ff]|[\u0300-\u036f]|(?<=\d)[.,](?=\d)"
_WORD = re.compile(f"{_SCRIPT_LETTER}(?:{_SCRIPT_LETTER}|[{_SIGNS}])*|(?:{_OTHER_CHARACTER})+")
_STRAY_MARK = re.compile(f"(?<![^\\W\\d_]|[{_SIGNS}])[{MARK_SIGNS}]")
_TIDY_WORD = re.compile(f"(?:[{LETTERS}](?:{SHADDA}?[{VOWELS}]|[{SHADDA}{SUKUN}])?{DAGGER}?)+")
_OTHER_VOWELS = set("\u0656\u0657\u065e")  # tanwin in some Qurans, and long vowels in others
_BARE_WORD = re.compile(f"[{LETTERS}]+")
_SPACES = re.compile(r"(\s+)")
_MARKED_ALIF = re.compile(f"[اى][{SHADDA}{FATHA}{FATHATAN}]")


@dataclass(frozen=True)
class Word:
    """A word. Every tuple has an item per letter; a ligature's letters share an offset."""

    letters: str
    marks: tuple[int, ...]
    daggers: tuple[bool, ...]
    offsets: tuple[int, ...]

    @property
    def is_arabic(self) -> bool:
        return is_arabic(self.letters)

    @property
    def form(self) -> str:
        """The normalized spelling."""
        marked = zip(self.letters, self.marks, self.daggers, strict=True)
        return "".join(letter + MARKS[mark] + DAGGER * dagger for letter, mark, dagger in marked)


@dataclass
class _Letter:
    shape: str
    offset: int
    signs: list[str] = field(default_factory=list)


def parse(
    text: str, oddities: Counter[str] | None = None, mend_lam_alif: bool = True
) -> list[Word]:
    """The words of a text. Marks that had to be mended are counted in `oddities`.

    لاَ is read as لَا, except by scorers: published figures count it as another vowelling."""
    oddities = Counter() if oddities is None else oddities
    pieces = [plain(character) for character in text]
    offsets = [offset for offset, piece in enumerate(pieces) for _ in piece]
    cleaned = "".join(pieces)
    if strays := len(_STRAY_MARK.findall(cleaned)):
        oddities["mark without a letter"] += strays
    return [
        _word(match[0], offsets[match.start() : match.end()], oddities, mend_lam_alif)
        for match in _WORD.finditer(cleaned)
    ]


def normalize(text: str, mend_lam_alif: bool = True) -> str:
    """The spoken words of a text, each in its one spelling, joined by single spaces."""
    return " ".join(filter(None, map(_normalize_token, text.split(), repeat(mend_lam_alif))))


def add_marks(text: str, words: Sequence[Word], classes: Sequence[Sequence[int]]) -> str:
    """Write mark classes into the text that `words` came from. Nothing in it is removed."""
    pieces, copied = [], 0
    for word, marks in zip(words, classes, strict=True):
        for offset, given, mark in zip(word.offsets, word.marks, marks, strict=True):
            if mark in (0, given) or not _has_room(text, offset, given):
                continue
            end = offset + 1
            while end < len(text) and text[end] in COMBINERS + SHADDA:
                end += 1
            pieces += [text[copied:end], MARKS[mark].removeprefix(MARKS[given])]
            copied = end
    return "".join(pieces) + text[copied:]


@lru_cache(maxsize=1 << 20)
def _normalize_token(token: str, mend_lam_alif: bool) -> str:
    if _TIDY_WORD.fullmatch(token) and not _MARKED_ALIF.search(token):
        return token
    return " ".join(word.form for word in parse(token, None, mend_lam_alif))


def _has_room(text: str, offset: int, given: int) -> bool:
    """A ligature has none, nor has an alif that holds the mark of the letter before it."""
    after = (text[place] for place in range(offset + 1, len(text)))
    written = list(takewhile(lambda sign: plain(sign) in _SIGNS, after))
    if not _OTHER_VOWELS.isdisjoint(written):
        return False
    signs = "".join(map(plain, written))
    return len(plain(text[offset])) == 1 and (given > 0 or set(signs).isdisjoint(MARK_SIGNS))


def _word(
    characters: str, offsets: Sequence[int], oddities: Counter[str], mend_lam_alif: bool
) -> Word:
    letters: list[_Letter] = []
    for character, offset in zip(characters, offsets, strict=True):
        if character in MARK_SIGNS or character == DAGGER:
            letters[-1].signs.append(character)
        elif letters and unicodedata.combining(character):
            _combine(letters, character, offset)
        else:
            letters.append(_Letter(character, offset))
    shapes = "".join(letter.shape for letter in letters)
    marks = [_mark(letter.signs, oddities) for letter in letters]
    for index in range(1, len(marks)):
        pair = slice(index - 1, index + 1)
        # كتاباً and لاَ are typed with the mark after the alif, but it belongs before it.
        tanwin = (
            FATHATAN in marks[index] and shapes[index] in "اى" and shapes[index - 1] not in "اى"
        )
        lam_alif = shapes[pair] == "لا" and set("".join(marks[pair])) <= {SHADDA, FATHA}
        if tanwin or (lam_alif and mend_lam_alif):
            marks[pair] = _mark("".join(marks[pair]), oddities), ""
    return Word(
        shapes,
        tuple(MARK_CLASS[mark] for mark in marks),
        tuple(DAGGER in letter.signs for letter in letters),
        tuple(letter.offset for letter in letters),
    )


def _combine(letters: list[_Letter], sign: str, offset: int) -> None:
    seat = letters[-1].shape
    composed = unicodedata.normalize(
        "NFC", ("ي" if (seat, sign) == ("ى", HAMZA_ABOVE) else seat) + sign
    )
    if len(composed) == 1:
        letters[-1].shape = composed
    elif in_arabic_script(sign) and sign != MADDA:  # a hamza without a seat
        letters.append(_Letter("ء", offset))


def _mark(signs: Sequence[str], oddities: Counter[str]) -> str:
    """One class, whatever the order of the signs: tanwin beats a vowel, and both beat sukun."""
    distinct = set(signs)
    rivals = sorted(distinct - {SHADDA, DAGGER})
    if len(distinct) < len(signs):
        oddities["doubled mark"] += 1
    mark = SHADDA * (SHADDA in distinct) + "".join(rivals[:1])
    if len(rivals) > 1 or mark not in MARK_CLASS:
        oddities["conflicting marks"] += 1
    return mark if mark in MARK_CLASS else SHADDA


def with_forms(text: str, forms: Sequence[str]) -> str:
    """The text with the marks of its normalized words' vowelled forms."""
    classes = (split_marks(form)[1] for form in forms if is_arabic(form))
    return with_classes(text, b"".join(map(bytes, classes)))


def with_classes(text: str, classes: bytes) -> str:
    """The text with a mark class on each letter of its Arabic words. Class 0 changes nothing."""
    pieces, end = _SPACES.split(text), 0
    for index in range(0, len(pieces), 2):
        start, end = end, end + _arabic_letters(pieces[index])
        pieces[index] = _marked_token(pieces[index], classes[start:end])
    if end != len(classes):
        raise ValueError(f"{len(classes)} classes for {end} letters")
    return "".join(pieces)


def arabic_letters(text: str) -> int:
    """How many letters its Arabic words have."""
    return len(strip_marks("".join(filter(is_arabic, normalize(text).split()))))


_arabic_letters = lru_cache(maxsize=1 << 16)(arabic_letters)


@lru_cache(maxsize=1 << 16)
def _marked_token(token: str, classes: bytes) -> str:
    if _BARE_WORD.fullmatch(token):
        return join_marks(token, classes)
    words, rest = [word for word in parse(token) if word.is_arabic], iter(classes)
    return add_marks(token, words, [list(islice(rest, len(word.letters))) for word in words])
