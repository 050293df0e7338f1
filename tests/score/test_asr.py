import re

import jiwer
import pytest

from nutq.score import score_asr
from nutq.score.alignment import item_at, side_by_side
from nutq.text import split_marks, strip_marks
from nutq.text.script import MARK_SIGNS


@pytest.mark.parametrize("seed", range(10))
def test_wer_and_cer_equal_jiwers(random_pairs, seed):
    surface = random_pairs(seed)
    lexical = [[re.sub(f"[{MARK_SIGNS}]", "", line) for line in lines] for lines in surface]
    scores = score_asr(*surface).as_dict()
    for view, texts in (("surface", surface), ("lexical", lexical)):
        assert scores[f"wer_{view}"] == pytest.approx(100 * jiwer.wer(*texts))
        assert scores[f"cer_{view}"] == pytest.approx(100 * jiwer.cer(*texts))


def test_a_worked_example():
    # A wrong case ending, a shadda lost, a sukun added, and a wrong letter under a right mark.
    scores = score_asr(["عَلَّمَ الوَلَدُ دَرْسًا"], ["عَلَمَ الْوَلَدَ دَرْصًا"]).as_dict()
    assert scores["wer_surface"] == 100
    assert scores["wer_lexical"] == pytest.approx(100 / 3)
    assert scores["cer_lexical"] == pytest.approx(100 / 14)
    assert scores["cer_surface"] == pytest.approx(100 * 4 / 24)
    assert scores["der"] == 30
    assert list(scores["edits"]["der"].values()) == [10, 1, 1, 1]
    by_mark = {mark: list(counts.values()) for mark, counts in scores["errors_by_mark"].items()}
    assert by_mark["damma"] == [1, 1, 0, 0]
    assert by_mark["sukun"] == [1, 0, 1, 0]
    assert by_mark["shadda"] == [1, 0, 0, 1]
    assert by_mark["fatha"] == [6, 0, 0, 0]
    assert scores["coverage"] == scores["coverage_reference"] == pytest.approx(100 * 10 / 12)
    assert scores["precision"] == pytest.approx(100 * 4 / 6)


@pytest.mark.parametrize("seed", range(5))
def test_mark_rates_equal_a_count_made_character_by_character(random_pairs, seed):
    references, hypotheses = random_pairs(seed)
    errors, verdicts = 0, []
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        for left, right in side_by_side(reference, hypothesis):
            one, other = item_at(reference, left), item_at(hypothesis, right)
            errors += one != other and any(character in MARK_SIGNS for character in one + other)
        bare = strip_marks(reference).split(), strip_marks(hypothesis).split()
        for left, right in side_by_side(*bare):
            if item_at(bare[0], left) == item_at(bare[1], right):
                words = reference.split()[left], hypothesis.split()[right]
                classes = zip(*(split_marks(word)[1] for word in words), strict=True)
                verdicts += [one == other for one, other in classes if one and other]
    marks = sum(character in MARK_SIGNS for character in "".join(references))
    scores = score_asr(references, hypotheses).as_dict()
    assert scores["der"] == pytest.approx(100 * errors / marks)
    assert scores["precision"] == pytest.approx(100 * sum(verdicts) / len(verdicts))
    assert sum(sum(list(c.values())[1:]) for c in scores["errors_by_mark"].values()) == errors


def test_rates_that_involve_marks_are_null_where_the_references_have_none():
    scores = score_asr(["كتب الولد", "قَرَأَ"], ["كَتَبَ", "قَرَأَ"])
    assert {name for name, value in scores.pooled([0]).items() if value is not None} == {
        "wer_lexical",
        "cer_lexical",
    }
    assert None not in scores.pooled().values()


def test_a_missing_hypothesis_is_deleted_and_an_empty_reference_can_have_insertions():
    scores = score_asr(["كَتَبَ الدَّرْسَ", "", "نَعَمْ"], [None, "لا", "نَعَمْ"]).as_dict()
    assert scores["missing"] == 1
    assert list(scores["edits"]["wer_lexical"].values()) == [3, 0, 1, 2]


def test_numbers_and_latin_words_count_as_words_but_not_as_letters_to_mark():
    scores = score_asr(["كَتَبَ 3 GPS"], ["كَتَبَ ٣ gps"])
    assert scores.pooled()["wer_lexical"] == pytest.approx(100 / 3)
    assert scores.pooled()["coverage"] == 100
    assert score_asr(["GPS"], ["gps"], "sclite").pooled()["wer_lexical"] == 0


def test_nothing_to_score():
    assert set(score_asr([], []).pooled().values()) == {None}


def test_a_string_is_not_taken_for_a_list_of_utterances():
    with pytest.raises(TypeError, match="lists of utterances"):
        score_asr("كَتَبَ", "كُتِبَ")
