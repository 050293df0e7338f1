import copy

import numpy as np
import pytest
from scipy.special import log_softmax

from nutq.acoustic.posteriors import Posteriors
from nutq.errors import UserError
from nutq.lexicon.units import LetterUnits
from nutq.recognizer.phrases import read_phrases, stock_phrases
from nutq.recognizer.transcript import Transcript, greedy_words


@pytest.mark.parametrize("seed", range(5))
def test_greedy_words_are_the_greedy_text_in_order(seed):
    units = LetterUnits()
    logits = np.random.default_rng(seed).normal(size=(60 * seed, len(units.symbols)))
    logits[:, :2] += 1.5
    log_probs = log_softmax(logits, axis=1)
    transcript = copy.deepcopy(Transcript(list(greedy_words(log_probs, units))))
    assert transcript == Posteriors(log_probs).greedy_text(units)
    assert [word.text for word in transcript.words] == transcript.split()
    times = [time for word in transcript.words for time in (word.start, word.end)]
    assert times == sorted(times)


def test_phrases_come_from_lists_lines_or_tables(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffافتح  الباب!\r\n\r\nقِفْ\r\nافتح الباب\r\n".encode())
    (tmp_path / "a.csv").write_text("action,text\nopen,افتح الباب\nstop,قِفْ\n")
    for source in (tmp_path / "a.txt", str(tmp_path / "a.csv"), ["افتح الباب", "", "قِفْ."]):
        assert read_phrases(source) == ("افتح الباب", "قِفْ")
    (tmp_path / "none.txt").write_text("...\n")
    with pytest.raises(UserError, match=r"none\.txt: .* no words"):
        read_phrases(tmp_path / "none.txt")


def test_only_a_short_list_said_over_and_over_is_stock():
    phrases = ("نعم", "لا")
    assert stock_phrases(phrases * 5, ["لا"], 2) == stock_phrases(phrases * 5, [], 2) == phrases
    assert stock_phrases(phrases * 5, [], 1) == ()
    assert stock_phrases(phrases * 2, [], 2) == ()
    assert stock_phrases(phrases * 5, ["لا", "ربما"], 2) == ()
