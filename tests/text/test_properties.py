import random
import unicodedata

import pytest

from nutq.text import (
    LETTERS,
    MARKS,
    add_marks,
    allowed_marks,
    from_buckwalter,
    is_arabic,
    is_fully_marked,
    normalize,
    parse,
    split_marks,
    strip_marks,
    to_buckwalter,
)

PIECES = [*LETTERS, *"ااالللى", *MARKS, *MARKS, *"      ،.ـ\u200f\u0670\u06d6\u0654ٱیa3٣é\n\ufefbﷺ"]


@pytest.fixture(params=range(4))
def texts(request):
    draw = random.Random(request.param)
    return ["".join(draw.choices(PIECES, k=draw.randrange(30))) for _ in range(500)]


def test_normalize_agrees_with_parse_and_is_idempotent(texts):
    for text in texts:
        normal = normalize(text)
        assert normal == " ".join(word.form for word in parse(text))
        assert normalize(normal) == normal


def test_unicode_normal_forms_change_nothing(texts):
    for text in texts:
        # Unicode would put these after any Arabic mark, even one on a Latin letter or a space.
        text = text.replace("\u0654", "").replace("é", "é ")
        for form in ("NFC", "NFD"):
            assert normalize(unicodedata.normalize(form, text)) == normalize(text)


def test_offsets_point_at_the_letters():
    text = "«كَتَبَ»، 12 ـلهُ"
    assert ["".join(text[i] for i in word.offsets) for word in parse(text)] == ["كتب", "12", "له"]


def test_adding_marks_changes_nothing_else(texts):
    draw = random.Random(0)

    def any_allowed(word):
        sets = allowed_marks(word.letters, word.marks, "partial")
        return [draw.choice([c for c in range(15) if allowed >> c & 1]) for allowed in sets]

    for text in texts:
        words = parse(text)
        marked = add_marks(text, words, [any_allowed(w) if w.is_arabic else w.marks for w in words])
        assert strip_marks(marked) == strip_marks(text)
        rest = iter(marked)
        assert all(character in rest for character in text)


def test_buckwalter():
    assert to_buckwalter(normalize("كِتَابٌ ثُمَّ شَيْءٍ")) == "kitaAbN vum~a $ayo'K"
    assert from_buckwalter(">h<|&}Yp*`{") == "أهإآؤئىةذٰٱ"
    everything = LETTERS + "".join(MARKS)
    assert from_buckwalter(to_buckwalter(everything)) == everything


@pytest.mark.parametrize("word", ["الشَّمْسُ", "لِلَّهِ", "يَقُولُوا", "فِي", "عَلَى", "آمَنَ", "الَّذِي"])
def test_complete_words(word):
    assert is_fully_marked(normalize(word))


@pytest.mark.parametrize("word", ["القَمَرُ", "يَومٌ", "قُلْت", "ثُمّ", "في", "ا", "12", "abc"])
def test_incomplete_words(word):
    assert not is_fully_marked(normalize(word))


def test_foreign_words_take_no_marks():
    assert [is_arabic(word) for word in normalize("وNASA ڤيديو 3").split()] == [1, 0, 1, 0]
    assert split_marks("NASA") == ("NASA", (0, 0, 0, 0))


def test_the_waw_after_a_tanwin_is_silent():
    assert all(is_fully_marked(normalize(word)) for word in ("عَمْرٍو", "عَمْرٌو", "وَعَمْرٍو"))
    assert not any(is_fully_marked(normalize(word)) for word in ("عَمْرو", "عمْرٍو", "عَمْرَو"))
