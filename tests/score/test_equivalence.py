"""Spellings that are the same never change a score, on whichever side they stand."""

import random
import re
import unicodedata
from functools import partial

import pytest

from nutq.score import score_asr, score_diacritics
from nutq.score.normalization import load_normalization

REFERENCES = [
    "إِنَّ هَذَا كِتَابًا عَنِ الْحَقِّ وَالْآخِرَةِ",
    "سُئِلَ الْمُؤَذِّنُ فِي 123 يَوْمًا فَلَا يُجِيبُ",
    "وَ أَمَّا الَّذِي يَكْتُبُ إلاَّ هُدًى",
]
HYPOTHESES = [
    "أَنَّ هَذَا كِتَابٌ عَنْ الْحَقُّ وَالْآخِرَةَ",
    "سَأَلَ الْمُؤَذَّنُ فِي 124 يَوْمًا فَلاَ",
    "وَأَمَّا الَّذِي يُكْتَبُ لَكَ إلَّا هُدًى",
]
RESPELLINGS = {
    "shadda before its vowel": ("([\u064b-\u0650])(\u0651)", r"\2\1"),
    "tanwin after its alif": ("\u064b([اى])", "\\1\u064b"),
    "combining hamza and madda": ("[أإآؤئ]", lambda found: unicodedata.normalize("NFD", found[0])),
    "doubled mark": ("[\u064b-\u0652]", r"\g<0>\g<0>"),
    "mark on a space": (" ", " \u064e "),
    "tatweel": ("[بتكس]", r"\g<0>ـــ"),
    "dagger alif": ("ه\u064e", "ه\u064e\u0670"),
    "alif wasla": ("(?<= )ال", "ٱل"),
    "pause sign": (" ", " \u06d6 "),
    "presentation form": ("ب", "\ufe91"),
    "lam-alif ligature": ("لا", "\ufefb"),
    "direction marks": (".", "\\g<0>\u200f\u061c\u200c"),
    "Persian yeh": ("ي", "ی"),
    "Persian kaf": ("ك", "ک"),
    "Arabic digits": ("[0-9]", lambda found: chr(0x660 + int(found[0]))),
    "punctuation": (" ", "»، «"),
    "white space": (" ", " \t\u00a0"),
}
SCORERS = {
    "asr": score_asr,
    "asr, folded": partial(score_asr, normalization=load_normalization("speech-ner")),
    "diacritics": score_diacritics,
}


def respell(lines, names):
    for name in names:
        lines = [re.sub(*RESPELLINGS[name], line) for line in lines]
    return lines


@pytest.mark.parametrize("scorer", SCORERS.values(), ids=SCORERS)
@pytest.mark.parametrize("name", RESPELLINGS)
def test_each_respelling(scorer, name):
    expected = scorer(REFERENCES, HYPOTHESES).as_dict()
    assert respell(REFERENCES, [name]) != REFERENCES
    assert scorer(respell(REFERENCES, [name]), HYPOTHESES).as_dict() == expected
    assert scorer(REFERENCES, respell(HYPOTHESES, [name])).as_dict() == expected


@pytest.mark.parametrize("scorer", SCORERS.values(), ids=SCORERS)
def test_random_mixtures_on_random_texts(scorer, random_pairs):
    rng = random.Random(0)
    for seed in range(25):
        texts = random_pairs(seed, 4, letters="بتكهيأإآؤئ")
        sides = [REFERENCES + texts[0], HYPOTHESES + texts[1]]
        respelt = [
            [
                unicodedata.normalize(rng.choice(["NFC", "NFD"]), line)
                for line in respell(lines, rng.sample(list(RESPELLINGS), 4))
            ]
            for lines in sides
        ]
        assert scorer(*respelt).as_dict() == scorer(*sides).as_dict()
