import pytest

from nutq.errors import UserError
from nutq.score import score_diacritics
from nutq.tables import read_lines
from nutq.text import MARK_CLASS, split_marks, strip_marks

# DER, WER and SER, each as incl_wce, incl_woce, excl_wce and excl_woce (Fadel et al. 2019).
PUBLISHED = {
    "shakkelha": "1.69 1.34 1.95 1.54 5.09 2.91 4.89 2.83 63.08 49.76 62.08 49.40",
    "farasa": "21.43 23.93 24.90 27.55 58.88 53.13 57.28 51.84 99.28 99.04 99.20 99.00",
}


def tashkeela(shared, system, protocol):
    files = shared / "text/tashkeela_test.txt", shared / f"scoring/{system}.txt"
    return score_diacritics(*(list(read_lines(file)) for file in files), protocol)


def counts(reference, hypothesis, measure="der", protocol="default"):
    rates = score_diacritics([reference], [hypothesis], protocol).rates
    chosen = [rate for name, rate in rates.items() if name.startswith(measure)]
    return [(rate.counts.item(), rate.totals.item()) for rate in chosen]


@pytest.mark.parametrize(
    ("system", "protocol", "changed"),
    [("shakkelha", "fadel", 0), ("farasa", "fadel", 6), ("shakkelha", "default", 0)],
)
def test_the_published_figures(shared, system, protocol, changed):
    scores = tashkeela(shared, system, protocol)
    assert " ".join(f"{value:.2f}" for value in scores.pooled().values()) == PUBLISHED[system]
    assert scores.as_dict()["changed_letters"] == changed


def test_mishkal_stops_the_published_protocol_but_not_the_default(shared):
    with pytest.raises(UserError, match="differ in number"):
        tashkeela(shared, "mishkal", "fadel")
    scores = tashkeela(shared, "mishkal", "default").as_dict()
    assert scores["changed_letters"] == 15
    assert round(scores["der"]["incl_wce"], 2) == 16.14  # the figure in docs/scoring.md


@pytest.mark.parametrize("protocol", ["default", "fadel"])
def test_rates_equal_a_count_made_letter_by_letter(random_pairs, protocol):
    references, others = random_pairs(0, 300)
    pairs = [
        pair
        for pair in zip(references, others, strict=True)
        if strip_marks(pair[0]) == strip_marks(pair[1])
    ]
    scores = score_diacritics(*zip(*pairs, strict=True), protocol).as_dict()
    for setting in scores["der"]:
        end = -1 if setting.endswith("woce") else None
        lines = [
            [
                [
                    one != other
                    for one, other in zip(*(split_marks(w)[1][:end] for w in words), strict=True)
                    if one or setting.startswith("incl")
                ]
                for words in zip(reference.split(), hypothesis.split(), strict=True)
            ]
            for reference, hypothesis in pairs
        ]
        verdicts = {
            "der": [letter for line in lines for word in line for letter in word],
            "wer": [any(word) for line in lines for word in line],
            "ser": [any(map(any, line)) for line in lines],
        }
        for measure, wrong in verdicts.items():
            assert 0 < scores[measure][setting] == pytest.approx(100 * sum(wrong) / len(wrong))


@pytest.mark.parametrize(
    ("hypothesis", "letters", "words"),
    [
        ("قَالَ قَوْمٌ لَهُ", 0, 0),
        ("قَالَ يَوْمٌ لَهُ", 1, 1),  # a letter changed
        ("قَلَ قَوْمٌ لَهُ", 1, 1),  # dropped
        ("قَالَ قَوْمٌ لَهُم", 1, 1),  # added
        ("قَوْمٌ لَهُ", 3, 1),  # a word dropped, whose first letter is the next word's too
        ("قَالَ لِي قَوْمٌ لَهُ", 2, 1),
        ("قَالَ قَوْمٌلَهُ", 0, 2),  # two words joined
        (None, 8, 3),
    ],
)
def test_changed_letters_are_wrong_there_and_nowhere_else(hypothesis, letters, words):
    reference = "قَالَ قَوْمٌ لَهُ"
    assert counts(reference, hypothesis)[0] == (letters, 8)
    assert counts(reference, hypothesis, "wer") == [(words, 3)] * 4
    scores = score_diacritics([reference, reference], [reference, hypothesis])
    flagged = [1] if words else []
    assert scores.flagged["missing" if hypothesis is None else "changed_letters"] == flagged


@pytest.mark.parametrize(
    ("reference", "hypothesis", "by_fadel", "by_default"),
    [
        ("كَتَبَ", "ذَهَبَ", (0, 3), (2, 3)),  # the protocol never compares letters
        ("بَابًا", "بَاباً", (2, 4), (0, 4)),
        ("بَ", "ب\u064e\u0652\u0651", (0, 1), (1, 1)),  # two marks are read; a bad pair is its first
        ("ب\u0651\u064e", "ب\u064e\u0651", (0, 1), (0, 1)),
        ("بَ", "\u064f\u064f\u064fبَ", (0, 1), (0, 1)),
        ("پَبَ", "پُبَ", (0, 1), (1, 2)),
        ("لَا", "لاَ", (2, 2), (2, 2)),
    ],
)
def test_where_the_protocols_differ_and_agree(reference, hypothesis, by_fadel, by_default):
    assert counts(reference, hypothesis, protocol="fadel")[0] == by_fadel
    assert counts(reference, hypothesis)[0] == by_default


def test_fadels_protocol_breaks_a_word_at_tatweel():
    assert counts("كَتـَبَ", "كَتـَبَ", "wer", "fadel")[0] == (0, 2)
    assert counts("كَتـَبَ", "كَتـَبَ", "wer")[0] == (0, 1)


def test_confusions_keep_last_letters_apart():
    confusions = score_diacritics(["كَتَبَ"], ["كُتَبْ"]).confusions
    fatha, damma, sukun = (MARK_CLASS[mark] for mark in "\u064e\u064f\u0652")
    assert confusions.sum() == 3
    assert confusions[0, fatha, damma] == confusions[0, fatha, fatha] == 1
    assert confusions[1, fatha, sukun] == 1


def test_references_without_marks_have_no_rates():
    assert set(score_diacritics(["كتب"], ["كَتَبَ"]).pooled().values()) == {None}
