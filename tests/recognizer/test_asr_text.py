from types import SimpleNamespace

import numpy as np
import pytest

from nutq.acoustic.posteriors import Posteriors
from nutq.errors import UserError
from nutq.recognizer.asr_text import AsrTable, recognize
from nutq.settings.search import SearchSettings


@pytest.fixture
def table(tmp_path):
    file = tmp_path / "asr.csv"
    file.write_text("ID,Text\r\n1,كَتَبَ\r\nb/test/1,قَرَأَ\r\n2,\r\n", encoding="utf-8-sig")
    return AsrTable(file)


def test_a_row_is_found_by_its_id_or_by_its_set_and_id(table):
    rows = [("a/dev", "1"), ("b/test", "1"), ("a/dev", "2"), ("a/dev", "1")]
    assert [table[{"set": name, "id": row}] for name, row in rows] == ["كَتَبَ", "قَرَأَ", "", "كَتَبَ"]


def test_a_missing_row_and_an_id_that_two_sets_share_are_named(table):
    with pytest.raises(UserError, match="has no row for '3' of a/dev"):
        table[{"set": "a/dev", "id": "3"}]
    assert table[{"set": "a/dev", "id": "1"}]
    with pytest.raises(UserError, match="write 'a/dev/1' and 'c/dev/1'"):
        table[{"set": "c/dev", "id": "1"}]


@pytest.mark.parametrize(("source", "fix"), [("table", "asr_text"), ("whisper", "audio itself")])
def test_greedy_text_never_stands_in_for_that_of_another_source(source, fix):
    heard = Posteriors(np.zeros((1, 2), np.float32))
    with pytest.raises(UserError, match=fix):
        recognize(source, SimpleNamespace(), SearchSettings(), heard, heard)
