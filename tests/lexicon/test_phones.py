from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nutq.lexicon.phones import CONSONANTS, PHONES, SUN_LETTERS, VOWELS, pronounce
from nutq.text import LETTERS, MARKS, normalize

LINES = Path(__file__).with_name("pronunciations.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split() for line in LINES if line and line[0] not in "#["]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1])
def test_pronunciations(case):
    word, *expected = case
    assert [phones for phones, _ in pronounce(normalize(word), 0.2)] == expected


def test_the_cases_cover_limsis_inventory():
    assert (len(CONSONANTS), len(VOWELS), len(set(PHONES))) == (28, 6, 37)
    assert len({case[0] for case in CASES}) >= 150
    assert {phone for case in CASES for phones in case[1:] for phone in phones} == set(PHONES)
    assert {case[1][:2] for case in CASES} >= {letter * 2 for letter in SUN_LETTERS}


def test_pauses_before_and_after_are_independent():
    variants = dict(pronounce(normalize("الْقَمَرُ"), 0.25))
    assert variants == {
        "lqamaru": 9 / 16,
        "lqamar": 3 / 16,
        "'alqamaru": 3 / 16,
        "'alqamar": 1 / 16,
    }
    assert pronounce(normalize("الْقَمَرُ"), 0) == [("lqamaru", 1)]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(LETTERS + "الويىة" * 4),
            st.sampled_from(MARKS + ("",) * 6),
            st.sampled_from(["", "", "", "\u0670"]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_any_word_gets_a_distribution_over_phones(letters):
    variants = pronounce(normalize("".join(map("".join, letters))), 0.2)
    assert sum(probability for _, probability in variants) == pytest.approx(1)
    assert all(phones and set(phones) <= set(PHONES) for phones, _ in variants)
