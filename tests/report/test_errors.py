from pathlib import Path

import pytest

from nutq.report.errors import compare_words, endings_table, worst_utterances
from nutq.score import score_asr, score_diacritics
from nutq.score.evaluation import Evaluation
from nutq.score.result import Result
from nutq.tables import Row


def result(scorer, references, hypotheses):
    rows = [Row({"id": str(n), "vowelling": "full"}, Path(), n) for n in range(len(references))]
    return Result(rows, scorer(references, hypotheses))


@pytest.mark.parametrize(
    ("reference", "hypothesis", "trusts_bare", "faults"),
    [
        ("كَتَبَ", "كَتَبُ", True, ["..m", "..m"]),
        ("كَتَبَ", "كَذَبَ", True, [".l.", ".l."]),
        ("قَالَ", "قَلْ", True, [".lm", ".m"]),
        ("", "فِي", True, ["", "ll"]),
        ("كتَب", "كَتُبَ", True, ["mmm", "mmm"]),
        ("كتَب", "كَتُبَ", False, [".m.", ".m."]),
    ],
)
def test_faults_fall_on_their_letters(reference, hypothesis, trusts_bare, faults):
    pair = compare_words(reference, hypothesis, trusts_bare)
    assert ["".join(letter.fault[:1] or "." for letter in word) for word in pair] == faults
    assert ["".join(letter.text for letter in word) for word in pair] == [reference, hypothesis]


def test_the_worst_utterances_come_first_and_a_long_one_shows_its_errors():
    long = "فِي " * 500
    scored = result(score_asr, ["كَتَبَ", "كَتَبَ", long + "كَتَبَ"], ["كَتَبَ", "كَتَبُ", long + "كُتُبٌ"])
    worst = worst_utterances(Evaluation("set", "asr", {"system": scored}))
    assert [(utterance.row["id"], utterance.errors) for utterance in worst] == [("2", 3), ("1", 1)]
    assert worst[0].words[-1].is_wrong
    assert 0 < worst[0].words_not_shown == 501 - len(worst[0].words)


def test_case_endings_against_stems():
    [row] = endings_table({"s": result(score_diacritics, ["كَتَبَ ذَهَبَ"], ["كُتَبُ ذَهَبْ"])}, True)
    assert (row["Stems"].value, row["Case endings"].value) == (25, 100)
    assert row["Endings' share of errors"].number == "66.67"
