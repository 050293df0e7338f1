import numpy as np
import pytest

from nutq.acoustic.targets import frames_needed, target_words
from nutq.graphs.vowelling import GivenWord, vowelling_graph
from nutq.lexicon.units import LetterUnits
from nutq.lexicon.units.graphemes import GraphemeUnits
from nutq.lexicon.units.phones import PhoneUnits
from nutq.search.forward_backward import forward_backward
from nutq.search.hlg import expand
from nutq.text import MARKS, normalize

UNITS = LetterUnits()


def test_vowelled_words_have_one_form():
    words = target_words("قَالَ لَهُ", "full", UNITS, None)
    assert [(w.mark_weights, w.forms) for w in words] == [(None, {"قَالَ": 0}), (None, {"لَهُ": 0})]


def test_a_forgotten_mark_is_never_taught_as_absent():
    [word] = target_words("كَتبَ", "full", UNITS, None)
    fatha = np.eye(len(MARKS))[MARKS.index("َ")]
    assert np.exp(word.mark_weights) == pytest.approx(np.array([fatha, [0, *[1 / 14] * 14], fatha]))


def test_a_letter_that_may_be_a_long_vowel_may_stay_bare():
    [word] = target_words("يقول", "full", UNITS, None)
    assert np.isfinite(word.mark_weights[1:3, 0]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("vowelling", "units", "asked"),
    [
        ("none", UNITS, True),
        ("partial", UNITS, True),
        ("full", UNITS, False),
        ("none", GraphemeUnits(), False),
    ],
)
def test_the_prior_serves_where_marks_are_missing_and_wanted(vowelling, units, asked):
    given = GivenWord("قال", forms={"قَالَ": -1.0})
    assert (target_words("قال", vowelling, units, lambda _: [given])[0] is given) == asked


def test_neighbouring_wildcards_become_one():
    words = target_words("12 ok قَالَ 3", "full", UNITS, None)
    assert [word.letters for word in words] == ["12", "قال", "3"]
    # Phones cannot spell a word with a mark missing.
    assert len(target_words("كتب درس 3", "full", PhoneUnits(0.1), None)) == 1


@pytest.mark.parametrize("text", ["قَالَ لَهُ", "لِلَّهِ", "لِللَّبَنِ", "قَالَ 12 لَهُ"])
def test_the_frames_needed_are_the_fewest_that_fit(text):
    words = target_words(text := normalize(text), "full", UNITS, None)
    graph, needed = expand(vowelling_graph(words, UNITS, exact=True)), frames_needed(text, UNITS)
    flat = np.zeros((needed, len(UNITS.symbols) + 1))
    assert forward_backward(graph, flat).total > forward_backward(graph, flat[1:]).total == -np.inf
