from itertools import product

import numpy as np
import pytest
import torch
from scipy.special import log_softmax

from nutq.graphs.alignment import AlignedWord, align_words, mark_posteriors
from nutq.graphs.vowelling import MISSED_BOUNDARY, GivenWord
from nutq.lexicon.units import LetterUnits
from nutq.lexicon.units.phones import PhoneUnits
from nutq.text import MARKS, join_marks, split_marks, strip_marks

UNITS = LetterUnits()


def spell(form):
    return list(UNITS.spell(form)[0][0])


def spoken(text, miss=20.0):
    """Posteriors with a frame for each unit and a blank after it. `+` joins with no boundary."""
    ids = []
    for run in text.split(" "):
        ids += [unit for form in run.split("+") for unit in spell(form)] + [UNITS.boundary]
    log_probs = np.full((2 * len(ids) - 2, len(UNITS.symbols)), -miss, np.float32)
    log_probs[np.arange(0, len(log_probs), 2), ids[:-1]] = log_probs[1::2, UNITS.blank] = 0
    return log_probs


def free(text):
    return [
        GivenWord(word, None if word.isascii() else np.zeros((len(word), len(MARKS))))
        for word in strip_marks(text).split()
    ]


def forms(alignment):
    return " ".join(word.form for word in alignment.words)


@pytest.mark.parametrize("seed", range(12))
def test_the_best_vowelling_equals_brute_force(seed, ctc_viterbi):
    rng = np.random.default_rng(seed)
    log_probs = log_softmax(4 * rng.normal(size=(6 + seed, len(UNITS.symbols))), axis=1)
    words, candidates = [], []
    for letters in ("لل", "لن"):
        weights = np.full((2, len(MARKS)), -np.inf)
        for row in weights:
            row[[0, rng.integers(1, len(MARKS))]] = rng.normal(size=2)
        whole = {join_marks(letters, rng.integers(len(MARKS), size=2)): rng.normal(2)}
        words.append(GivenWord(letters, weights, whole))
        by_letter = [
            (join_marks(letters, classes), weights[[0, 1], classes].sum())
            for classes in product(*(np.flatnonzero(row > -np.inf) for row in weights))
        ]
        candidates.append([*by_letter, *whole.items()])

    gap = [UNITS.boundary]
    paths = []
    for (first, one), (second, two), before, between, after in product(
        *candidates, *[[[], gap]] * 3
    ):
        acoustic = ctc_viterbi(log_probs, before + spell(first) + between + spell(second) + after)
        score = acoustic + one + two + (0 if between else MISSED_BOUNDARY)
        paths.append((score, acoustic, f"{first} {second}"))
    score, acoustic, text = max(paths)
    alignment = align_words(words, UNITS, log_probs.astype(np.float32))
    assert forms(alignment) == text
    assert (alignment.score, alignment.acoustic) == pytest.approx((score, acoustic), abs=1e-3)


def test_words_get_their_marks_and_frames():
    log_probs = np.repeat(spoken("مَنْ رَبُّكَ"), 2, axis=0)
    alignment = align_words(free("من ربك"), UNITS, log_probs)
    assert [word[1:] for word in alignment.words] == [(0, 14), (20, 42)]
    assert [spell(word.form) for word in alignment.words] == [spell("مَنْ"), spell("رَبُّكَ")]
    assert alignment.acoustic == 0


def test_a_missed_boundary_costs_only_its_weight():
    alignment = align_words(free("من هو"), UNITS, spoken("مَنْ+هُوَ"))
    assert (forms(alignment), alignment.score) == ("مَنْ هُوَ", MISSED_BOUNDARY)


def test_a_wildcard_absorbs_several_words_or_none():
    alignment = align_words(free("في 25 يوم"), UNITS, spoken("فِي خَمْسٍ وَعِشْرِينَ يَوْمٍ"))
    assert alignment.words == [
        AlignedWord("فِي", 0, 5),
        AlignedWord("25", 8, 43),
        AlignedWord("يَوْمٍ", 46, 57),
    ]
    assert forms(align_words(free("1 في a b"), UNITS, spoken("فِي"))) == "1 فِي a b"


def test_candidate_forms_alone_are_chosen_by_sound_and_weight():
    log_probs = spoken("مَنْ", miss=3.0)
    for weight, expected in ((-2.0, "مَنْ"), (-4.0, "مِنْ")):
        word = GivenWord("من", forms={"مِنْ": 0.0, "مَنْ": weight})
        assert forms(align_words([word], UNITS, log_probs)) == expected


def test_only_too_few_frames_give_no_result():
    silence = np.full((400, len(UNITS.symbols)), -30, np.float32)
    silence[:, UNITS.blank] = 0
    words = free("كتب " * 100)
    assert strip_marks(forms(align_words(words, UNITS, silence[:300]))) == " ".join(["كتب"] * 100)
    assert align_words(words, UNITS, silence[:299]) is None
    assert align_words(free("لل"), UNITS, silence[:2]) is None  # a repeat needs a frame between
    assert align_words(words, UNITS, silence[:0]) is None
    assert align_words([], UNITS, silence).words == []


def test_phone_units_choose_among_forms_by_any_of_their_pronunciations():
    units = PhoneUnits(pause_probability=0.2)
    word = GivenWord("كتب", np.zeros((3, len(MARKS))), {"كَتَبَ": 0.0, "كُتُبٌ": -1.0})
    spellings = units.spell("كُتُبٌ")
    assert len(spellings) > 1
    for ids, probability in spellings:
        log_probs = np.where(np.eye(len(units.symbols))[list(ids)], 0, -20).astype(np.float32)
        alignment = align_words([word], units, log_probs)
        assert alignment.words == [AlignedWord("كُتُبٌ", 0, len(ids))]
        assert alignment.score == pytest.approx(np.log(probability) - 1)


@pytest.mark.parametrize("seed", range(3))
def test_mark_posteriors_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    log_probs = log_softmax(2 * rng.normal(size=(7, len(UNITS.symbols))), axis=1)
    weights = np.where(np.arange(len(MARKS)) % 4 == 0, rng.normal(size=(2, len(MARKS))), -np.inf)
    words = [GivenWord("لل", weights, {"لَلْ": 0.5}), GivenWord("ب", forms={"بِ": -1, "بَ": 0})]
    firsts = [
        (join_marks("لل", marks), weights[[0, 1], marks].sum())
        for marks in product(range(0, len(MARKS), 4), repeat=2)
    ]
    gaps = [([UNITS.boundary], 0), ([], MISSED_BOUNDARY)]
    openings = [([UNITS.boundary] * count, 0) for count in range(4)]
    expected = [np.zeros((len(word.letters), len(MARKS))) for word in words]
    for choice in product(openings, [*firsts, ("لَلْ", 0.5)], gaps, words[1].forms.items(), gaps):
        (opening, first, gap, second, end), scores = zip(*choice, strict=True)
        ids = [*opening, *spell(first), *gap, *spell(second), *end]
        tensors = torch.tensor(log_probs), torch.tensor(ids)
        loss = torch.nn.functional.ctc_loss(*tensors, [7], [len(ids)], reduction="sum").item()
        for marks, form in zip(expected, (first, second), strict=True):
            marks[range(len(marks)), split_marks(form)[1]] += np.exp(sum(scores) - loss)
    for found, marks in zip(mark_posteriors(words, UNITS, log_probs), expected, strict=True):
        assert found == pytest.approx(marks / marks.sum(1, keepdims=True), abs=1e-6)


def test_mark_posteriors_are_zero_for_a_wildcard_and_for_too_few_frames():
    words, log_probs = free("قَالَ 12"), spoken("قَالَ لَهُ")
    word, wildcard = mark_posteriors(words, UNITS, log_probs)
    assert word == pytest.approx(np.eye(len(MARKS))[list(split_marks("قَالَ")[1])], abs=1e-2)
    assert not wildcard.any()
    assert not mark_posteriors(words, UNITS, log_probs[:2])[0].any()
