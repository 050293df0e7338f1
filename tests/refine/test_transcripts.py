from pathlib import Path

import numpy as np

from nutq.diacritizer.result import LETTER, Diacritized
from nutq.refine.transcripts import VowelledRow, with_sure_texts
from nutq.tables import Row
from nutq.text import split_marks


def test_a_row_keeps_its_columns_and_punctuation():
    row = Row({"id": "1", "text": "كتب، 3 قلم!", "flag": "mine"}, Path("t.tsv"), 2)
    letters = np.zeros(6, LETTER)
    letters["mark"], letters["confidence"] = split_marks("كَتَبَقَلَمٌ")[1], [1, 1, 1, 1, 1, 0.5]
    vowelled = VowelledRow(row, Diacritized.of(row["text"], letters), "")
    assert vowelled.cells(0.8) == {
        "id": "1",
        "text": "كَتَبَ، 3 قَلَمٌ!",
        "flag": "mine",
        "confidence": "0.750",
        "new_flag": "",
        "doubtful": "قَلَمٌ",
    }
    assert vowelled.sure_text(0.8) == "كَتَبَ 3 قلم"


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
