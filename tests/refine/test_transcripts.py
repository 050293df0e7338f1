from pathlib import Path

import numpy as np
import pytest

from nutq.diacritizer import review
from nutq.diacritizer.fusion import FusionWeights, gather_evidence
from nutq.diacritizer.review import ReviewedWord, from_audio_and_text, from_text
from nutq.lexicon.units import LetterUnits
from nutq.refine.transcripts import VowelledRow, with_sure_texts
from nutq.tables import Row
from nutq.text import split_marks

UNITS, WEIGHTS = LetterUnits(), FusionWeights(1.0, 0.0)


def said(sentence, doubt=-20.0):
    ids = [unit for word in sentence.split() for unit in (*UNITS.spell(word)[0][0], UNITS.boundary)]
    frames = [frame for unit in ids[:-1] for frame in (unit, UNITS.blank)]
    return np.where(np.eye(len(UNITS.symbols))[frames], 0, doubt).astype(np.float32)


def evidence(sentence, form, sure=0.95):
    classes = split_marks(form)[1]
    probs = np.where(np.eye(15)[list(classes)], sure, (1 - sure) / 14)
    return gather_evidence(sentence, np.log(probs), {})


def test_audio_that_agrees_with_the_text():
    [word] = from_audio_and_text(evidence("كتب", "كَتَبَ"), said("كَتَبَ"), UNITS, WEIGHTS, 2)
    assert word == ("كَتَبَ", pytest.approx(1), False)


@pytest.mark.parametrize(("sure", "overruled"), [(0.95, True), (0.6, False)])
def test_audio_overrules_the_text(sure, overruled):
    [word] = from_audio_and_text(evidence("كتب", "كَتَبَ", sure), said("كُتِبَ"), UNITS, WEIGHTS, 2)
    assert (word.form, word.overruled) == ("كُتِبَ", overruled)


def test_a_mark_that_the_audio_leaves_open_is_as_sure_as_the_text():
    heard = said("بَ")
    heard[2, list(UNITS.mark_ids[1:])] = 0
    [word] = from_audio_and_text(evidence("ب", "بِ", 0.6), heard, UNITS, WEIGHTS, 2)
    assert word.form == "بِ"
    # The text's four likeliest forms are offered whole too, and "no mark" cannot be heard.
    assert 0.6 < word.confidence < 0.75


def test_a_long_row_is_summed_in_stretches_with_the_same_confidences(monkeypatch):
    heard = said(" ".join(["كَتَبَ"] * 12), doubt=-4.0)
    words = evidence("كتب", "كُتِبَ", 0.6) * 12
    whole = from_audio_and_text(words, heard, UNITS, WEIGHTS, 2)
    frames, sum_over_paths = [], review.mark_posteriors
    monkeypatch.setattr(review, "_STRETCH_FRAMES", 40)
    monkeypatch.setattr(
        review, "mark_posteriors", lambda *a: frames.append(len(a[2])) or sum_over_paths(*a)
    )
    cut = from_audio_and_text(words, heard, UNITS, WEIGHTS, 2)
    assert sum(frames) == len(heard) > 2 * max(frames)
    assert cut == [(w.form, pytest.approx(w.confidence, abs=0.02), w.overruled) for w in whole]


@pytest.mark.parametrize("heard", [said("ذَهَبَ مُسْرِعًا"), said("بَ")[:2]])
def test_audio_of_other_words(heard):
    assert from_audio_and_text(evidence("كتب", "كَتَبَ"), heard, UNITS, WEIGHTS, 2) is None


def test_given_marks_and_numbers_are_certain_by_text():
    words = from_text(evidence("كُتب 12", "كَتَبَ", 0.9), WEIGHTS)
    assert words == [("كُتَبَ", pytest.approx(0.81), False), ("12", 1, False)]


def test_a_row_keeps_its_columns_and_punctuation():
    row = Row({"id": "1", "text": "كتب، قلم!", "flag": "mine"}, Path("t.tsv"), 2)
    vowelled = VowelledRow(row, [ReviewedWord("كَتَبَ", 1.0), ReviewedWord("قَلَمٌ", 0.5)], "")
    assert vowelled.cells(0.8) == {
        "id": "1",
        "text": "كَتَبَ، قَلَمٌ!",
        "flag": "mine",
        "confidence": "0.750",
        "new_flag": "",
        "doubtful": "قَلَمٌ",
    }
    assert vowelled.sure_text(0.8) == "كَتَبَ قلم"


def test_training_again_takes_the_sure_texts():
    rows = [
        Row({"set": "s", "id": name, "text": "كتب", "vowelling": vowelling}, Path("t"), 1)
        for name, vowelling in (("a", "full"), ("b", "none"), ("c", "none"))
    ]
    kept = with_sure_texts(rows, {("s", "b"): "كَتب"})
    assert [(r["id"], r["text"], r["vowelling"]) for r in kept] == [
        ("a", "كتب", "full"),
        ("b", "كَتب", "partial"),
    ]
