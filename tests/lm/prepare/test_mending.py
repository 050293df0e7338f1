from collections import Counter

import pytest

from nutq.lm.prepare.mending import Mender

CORPUS = [
    *["ذهب إلى المدرسة في الاتحاد", "قال إن الدكتور أحمد على حق", "أكد أن السيدة هنا"] * 30,
    *["واحد عمله", "كان أمام", "لعب مع ناديه في الدوري", "زار مديرة المدرسة"] * 30,
    *["فإن الدول العظمى", "العمل يجري"] * 30,
    *["قرأ هذه الصفحة"] * 100,
]


def mend(sentence, careful=""):
    corpus, careful = [*CORPUS, sentence], Counter(careful.split())
    mender = Mender(Counter(" ".join(corpus).split()) + careful, careful)
    mender.pairs.update(mender.count_pairs(corpus))
    mended = Counter()
    return mender.mend(sentence, mended), mended


@pytest.mark.parametrize(
    ("wrong", "right", "kind"),
    [
        ("ذهب الى", "ذهب إلى", "hamza"),
        ("في الإتحاد", "في الاتحاد", "hamza"),
        ("قال ان", "قال إن", "hamza"),
        ("أكد ان", "أكد أن", "hamza"),
        ("فى", "في", "alif maqsura"),
        ("المدرسه", "المدرسة", "ta marbuta"),
        ("زار مديره المدرسة", "زار مديرة المدرسة", "ta marbuta"),
        ("قرأ هذة الصفحة", "قرأ هذه الصفحة", "ta marbuta"),
        ("الدول العظمي", "الدول العظمى", "alif maqsura"),
        ("فان الدول", "فإن الدول", "hamza"),
        ("قال الدكتورأحمد", "قال الدكتور أحمد", "spacing"),
        ("المدرسةهنا", "المدرسة هنا", "spacing"),
        ("إلى المدرس ةفي", "إلى المدرسة في", "spacing"),
        ("ذه بإلى", "ذهب إلى", "spacing"),
    ],
)
def test_slips(wrong, right, kind):
    assert mend(wrong) == (right, {kind: 1})


@pytest.mark.parametrize(
    "sentence", ["علي", "كأن", "وأحد", "إمام", "فِى", "و ذهب", "أحمدهنا", "BBC"]
)
def test_words_that_only_look_like_slips(sentence):
    assert mend(sentence) == (sentence, {})


@pytest.mark.parametrize(
    "sentence",
    [
        "قالت نادية إن",
        "لعب مع نادية في الدوري",
        "عملة",
        "قال مديره إن",
        "الهيكل العظمي",
        "سوف يجرى غدا",
        "قال فان غال",
        "احمد شاه ثم احمد شاه ثم احمد شاه",
    ],
)
def test_a_rare_word_is_no_slip_for_a_common_one(sentence):
    assert mend(sentence) == (sentence, {})


def test_careful_text_vouches_for_a_word():
    assert mend("زار مديره المدرسة", careful="مديره مديرة")[0] == "زار مديره المدرسة"


def test_a_slip_in_careful_text_does_not_spread():
    assert mend("المباراة", careful="المبارأة " * 14) == ("المباراة", {})


def test_a_word_rare_in_careful_text_is_not_a_slip_for_that_alone():
    assert mend("السيدة", careful="السيده " * 1000)[0] == "السيدة"
