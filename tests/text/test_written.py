import random

from nutq.text import normalize
from nutq.text.written import written_words


def test_words_keep_their_marks_and_punctuation():
    text = '- قال: "نعم،لا" ۖ\nكتـاباً ﷺ 3.5%'
    expected = ["- قال:", '"نعم،', 'لا" ۖ', "كتـاباً", "صلى", "الله", "عليه", "وسلم", "3.5%"]
    assert written_words(text) == expected


def test_each_is_one_normalized_word():
    draw = random.Random(0)
    for _ in range(2000):
        text = "".join(draw.choices("بلا  \n،.(1aﷺﻻـ\u064e\u0651\u0654\u200f\ufe70", k=12))
        assert list(map(normalize, written_words(text))) == normalize(text).split()
