"""One test for each way in which vowelled Arabic trips up other tools."""

import unicodedata
from collections import Counter

import pytest

from nutq.text import (
    ANY_MARK,
    MARK_CLASS,
    add_marks,
    allowed_marks,
    infer_vowelling,
    normalize,
    parse,
    split_marks,
    strip_marks,
)

FATHA, KASRA, SHADDA, SUKUN, FATHATAN = "\u064e", "\u0650", "\u0651", "\u0652", "\u064b"


def test_shadda_and_vowel_in_either_order():
    assert (
        normalize(f"رب{FATHA}{SHADDA}") == normalize(f"رب{SHADDA}{FATHA}") == f"رب{SHADDA}{FATHA}"
    )


@pytest.mark.parametrize(("stem", "alif"), [("كِتَاب", "ا"), ("هُد", "ى"), (f"حَق{SHADDA}", "ا")])
def test_tanwin_before_or_after_its_alif(stem, alif):
    expected = stem + FATHATAN + alif
    assert normalize(stem + alif + FATHATAN) == normalize(expected) == expected


def test_fatha_typed_after_lam_alif():
    assert normalize(f"لا{FATHA}") == f"ل{FATHA}ا"


@pytest.mark.parametrize("word", ["أَكَلَ", "إِلَى", "آمَنَ", "سُؤَالٌ", "سُئِلَ"])
def test_combining_hamza_and_madda(word):
    decomposed = unicodedata.normalize("NFD", word)
    assert decomposed != word
    assert normalize(decomposed) == word


@pytest.mark.parametrize(
    ("text", "expected", "oddity"),
    [
        (f"ب{KASRA}{KASRA}ه", f"ب{KASRA}ه", "doubled mark"),
        (f"ب{KASRA}{SUKUN}ه", f"ب{KASRA}ه", "conflicting marks"),
        (f"ب{SUKUN}{KASRA}ه", f"ب{KASRA}ه", "conflicting marks"),
        (f"ب{SHADDA}{SUKUN}ه", f"ب{SHADDA}ه", "conflicting marks"),
        (f"به {FATHA} له", "به له", "mark without a letter"),
    ],
)
def test_faulty_marks_are_mended_and_counted(text, expected, oddity):
    oddities = Counter()
    parse(text, oddities)
    assert (normalize(text), oddities) == (expected, {oddity: 1})


def test_tatweel():
    assert normalize("كتـــاب") == "كتاب"
    assert normalize(f"كتـ{FATHA}ـاب") == f"كت{FATHA}اب"


def test_quranic_signs():
    assert normalize("هٰذا ۖ ٱلْحَمْدُۖ") == "هٰذا الْحَمْدُ"
    [word] = parse("هٰذا")
    assert (word.letters, word.marks, word.daggers) == ("هذا", (0, 0, 0), (True, False, False))


def test_presentation_forms():
    assert normalize("\ufefb \ufdf2 ﷺ \ufedb\ufe98\ufe90") == "لا الله صلى الله عليه وسلم كتب"


def test_direction_marks_and_joiners():
    assert normalize(f"\u200fكت\u200c{FATHA}اب\u061c \u200f") == f"كت{FATHA}اب"


def test_persian_keyboard():
    assert normalize("\u06a9ب\u06ccر") == "كبير"


def test_digits():
    assert normalize("١٢٣ ۱۲۳ ٣٫٥") == normalize("123 123 3.5") == "123 123 3.5"


def test_punctuation_against_a_word():
    assert normalize("نعم،") == "نعم"
    classes = split_marks("نَعَمْ")[1]
    assert add_marks("«نعم،»", parse("«نعم،»"), [classes]) == "«نَعَمْ،»"


def test_lone_waw():
    assert normalize("زيد و عمرو") == "زيد و عمرو"


def test_textbook_vowelling_leaves_letters_unknown():
    full, textbook = "قَالَ الطَّالِبُ هَذَا كِتَابِي", "قالَ الطّالِبُ هَذا كِتابي"
    assert [infer_vowelling([normalize(text)]) for text in (full, textbook, strip_marks(full))] == [
        "full",
        "partial",
        "none",
    ]
    fatha = 1 << MARK_CLASS[FATHA]
    assert allowed_marks(*split_marks("قالَ"), "partial") == (ANY_MARK, ANY_MARK, fatha)
    assert allowed_marks(*split_marks("قَالَ"), "full") == (fatha, 1, fatha)
    assert allowed_marks(*split_marks("قالَ"), "full") == (ANY_MARK, 1, fatha)
    assert allowed_marks(*split_marks("قال"), "full") == (ANY_MARK,) * 3


def test_special_symbols_are_plain_text():
    assert normalize("<s> <unk> <UNK> #0 نعم=لا\tبلى </s>") == "s unk UNK 0 نعم لا بلى s"
