from collections import Counter

import pytest

from nutq.lm.prepare.sentences import split_sentences

LIST = "تفاح، موز، عنب، تين، رمان، خوخ، مشمش، برتقال أحمر"


def split(line, drop_lists=True):
    dropped = Counter()
    return [" ".join(each.split()) for each in split_sentences(line, drop_lists, dropped)], +dropped


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("جاء زيد. هل جاء؟ نعم! قال؛ ثم مضى...", ["جاء زيد", "هل جاء", "نعم", "قال", "ثم مضى"]),
        ("جاء زيد.ثم مضى", ["جاء زيد", "ثم مضى"]),
        ("بلغ 3.5 مليون. وزاد", ["بلغ 3.5 مليون", "وزاد"]),
        ("في 2015م. وزاد", ["في 2015م", "وزاد"]),
        ("قال د. أحمد ود. علي. نعم", ["قال د. أحمد ود. علي", "نعم"]),
        ("زر www.moe.gov.sa/a?b=1. شكرا", ["زر www.moe.gov.sa/a?b=1", "شكرا"]),
        ("قالت بي.بي.سي و A. F. P. ذلك", ["قالت بي.بي.سي و A. F. P. ذلك"]),
        ("<p>جاء <b>زيد</b> &amp; عمرو[3]</p><p>نعم</p>", ["جاء زيد & عمرو", "نعم"]),
        ("12 - حدثنا زيد • نعم", ["حدثنا زيد", "نعم"]),
        ("قفا نبك\tمن ذكرى", ["قفا نبك", "من ذكرى"]),
    ],
)
def test_splitting(line, expected):
    assert split(line) == (expected, {})


@pytest.mark.parametrize("line", ["نَعَمْ", "افتح الباب", "3 أيام", "قم، وقف، واجلس", "من 3 إلى 5"])
def test_short_sentences_are_not_lists(line):
    assert split(line) == ([line], {})


@pytest.mark.parametrize(
    ("line", "kept", "dropped"),
    [
        (LIST, [], {"lists": 1}),
        ("الهلال 12 8 3 27", [], {"lists": 1}),
        ("الفريق | لعب | فاز", [], {"table cells": 3}),
        ("1\t2\tهذه جملة كاملة من كلمات", ["هذه جملة كاملة من كلمات"], {"table cells": 2}),
        ("width: 20px", [], {"not Arabic": 1}),
    ],
)
def test_what_is_dropped_is_counted(line, kept, dropped):
    assert split(line) == (kept, dropped)


def test_lists_can_be_kept():
    assert split(LIST, drop_lists=False) == ([LIST], {})
