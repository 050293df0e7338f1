import random

import numpy as np
import pytest
import torch

from nutq.diacritizer.text_asr.endings import sukun_shares, with_sukun
from nutq.diacritizer.text_asr.ensemble import TextAsrDiacritizer, post_process, vote
from nutq.diacritizer.text_asr.model import TextAsrModel
from nutq.text import LETTERS, MARK_CLASS, MARKS, normalize, split_marks, strip_marks, with_forms
from nutq.text.script import DAMMA, FATHA, KASRA, SHADDA


def scores(*letters):
    rows = np.full((len(letters), len(MARKS)), 1e-9)
    for row, probabilities in zip(rows, letters, strict=True):
        row[[MARK_CLASS[mark] for mark in probabilities]] = list(probabilities.values())
    return np.log(rows)


def says_fatha(sentences):
    """A text model, which may never see the marks that it is to be judged on."""
    assert sentences == list(map(strip_marks, sentences))
    return [scores(*({FATHA: 1} for letter in s if letter in LETTERS)) for s in sentences]


@pytest.fixture
def system(tmp_path):
    torch.manual_seed(0)
    runs = [TextAsrModel(8, 1, 0.1, has_prior=True) for _ in range(2)]
    TextAsrDiacritizer.of(runs, "greedy", ["سالم"]).save(tmp_path)
    return TextAsrDiacritizer.load(tmp_path)


def test_the_most_confident_run_wins_where_the_mean_and_the_majority_would_not():
    unsure = scores({FATHA: 0.8, DAMMA: 0.2}, {KASRA: 0.9, DAMMA: 0.1})
    sure = scores({FATHA: 0.15, DAMMA: 0.85}, {KASRA: 0.4, DAMMA: 0.6})
    assert vote("بت ok", [unsure, sure, unsure]) == ["بُتِ", "ok"]


def test_confidence_is_among_the_classes_that_a_given_shadda_allows():
    first = scores({FATHA: 0.9, SHADDA + KASRA: 0.1})
    second = scores({SHADDA + DAMMA: 0.6, SHADDA + FATHA: 0.4})
    assert vote("ب" + SHADDA, [first, second]) == ["ب" + SHADDA + KASRA]


@pytest.mark.parametrize(
    ("form", "given", "expected"),
    [
        ("كِتَابٌ", "كتاب", "كِتَابْ"),
        ("الْكِتَابِ", "الكتاب", "الْكِتَابْ"),
        ("رَبِّ", "ربّ", "رَبّ"),
        ("كِتَابٌ", "كتابٌ", "كِتَابٌ"),
        ("كِتَابًا", "كتابا", "كِتَابًا"),
        ("فِي", "في", "فِي"),
        ("ok", "ok", "ok"),
    ],
)
def test_sukun_takes_the_place_of_an_ending_that_was_not_given(form, given, expected):
    assert with_sukun(normalize(form), normalize(given)) == normalize(expected)


def test_shares_count_only_named_speakers_and_endings_with_a_mark():
    utterances = [("a", "مِنْ بَيْتْ فِي"), ("a", "بَيْتٌ بَيْتْ 7"), ("b", "كَتَبَ"), ("", "مِنْ")]
    assert sukun_shares(utterances) == {"a": 0.75, "b": 0.0}


def test_the_guard_gives_back_a_word_whose_letters_changed():
    assert post_process("كتب لهُ", ["كَتَبَ", "لَكَ"], drops_endings=False) == ["كَتَبَ", "لهُ"]


def test_only_a_speaker_known_to_drop_endings_gets_sukun(system):
    for speaker, expected in [("سالم", "كَتَبْ"), ("new", "كَتَبَ"), (None, "كَتَبَ")]:
        assert system.diacritize("كتب", "كَتَبَ.", speaker, text_model=says_fatha) == expected


def test_letters_and_given_marks_survive_whatever_was_heard(system):
    draw = random.Random(0)
    pieces = [*LETTERS[:8], *(f"ب{mark}" for mark in MARKS), " ", " ", "، ", " 12 ", " ok ", "هٰ"]
    for _ in range(100):
        text, heard = ("".join(draw.choices(pieces, k=draw.randrange(12))) for _ in range(2))
        sentence, speaker = normalize(text), draw.choice(["سالم", None])
        forms = system.diacritize(sentence, heard, speaker, text_model=says_fatha).split()
        assert strip_marks(with_forms(text, forms)) == strip_marks(text)
        for word, form in zip(sentence.split(), forms, strict=True):
            for given, mark in zip(split_marks(word)[1], split_marks(form)[1], strict=True):
                assert MARKS[mark].startswith(MARKS[given])
