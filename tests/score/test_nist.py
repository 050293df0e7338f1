import random
from functools import partial

import pytest

from nutq.errors import UserError
from nutq.score import score_asr
from nutq.score.pairing import pair_files
from nutq.score.references import score_transcripts

WORDS = ["كَتَبَ", "كُتُبٌ", "فِي", "مِنْ", "GPS", "gps"]


def score(tmp_path, stm, ctm):
    files = tmp_path / "ref.stm", tmp_path / "hyp.ctm"
    for file, lines in zip(files, (stm, ctm), strict=True):
        file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    pairing = pair_files(files[:1], files[1:])
    scorer = partial(score_asr, protocol="sclite")
    return score_transcripts(scorer, pairing.references, pairing.hypotheses[0])[0]


def random_shows(seed):
    """With gaps, overlaps, empty and ignored segments, and midpoints right on segment ends."""
    rng = random.Random(seed)
    stm, ctm = [], []
    for channel in ("show1 A", "show1 B", "show2 A"):
        start = rng.randint(0, 20)
        for _ in range(40):
            end = start + rng.randint(4, 30)
            text = " ".join(rng.choices(WORDS, k=rng.randint(0, 8)))
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if rng.random() < 0.1 else text
            stm.append(f"{channel} speaker {start / 10} {end / 10} <o,f0> {text}")
            start = end + rng.choice([0, 0, 7, -3])
        for time in sorted(rng.sample(range(start + 30), 200)):
            ctm.append(f"{channel} {time / 10} {rng.choice([0.2, 0.35, 1])} {rng.choice(WORDS)} 1")
    return stm, ctm


@pytest.mark.parametrize("seed", range(8))
def test_ctm_against_stm_equals_sclite_in_every_segment(tmp_path, sclite, seed):
    scores = score(tmp_path, *random_shows(seed))
    expected = [errors for errors, _ in sclite(tmp_path / "ref.stm", tmp_path / "hyp.ctm")]
    assert scores.texts["surface"].words.errors().tolist() == expected


def test_alternations_equal_sclites(tmp_path, sclite):
    stm = ["a 1 s 0 5 i { um / uh / @ } think { it is / its } so", "a 1 s 5 9 { um / @ } yes no"]
    words = ["i", "uh", "think", "its", "not", "yes"]
    scores = score(tmp_path, stm, [f"a 1 {n} 0.5 {word}" for n, word in enumerate(words)])
    expected = sclite(tmp_path / "ref.stm", tmp_path / "hyp.ctm")
    assert expected == [([1, 0, 0], 4), ([0, 0, 1], 1)]
    assert scores.texts["surface"].words.errors().tolist() == [errors for errors, _ in expected]
    assert scores.rates["wer_lexical"].totals.tolist() == [5, 2]


def test_the_order_of_lines_does_not_matter(tmp_path):
    stm, ctm = random_shows(0)
    expected = score(tmp_path, stm, ctm).as_dict()
    assert score(tmp_path, [";; comment", "", *stm[::-1]], ctm[::-1]).as_dict() == expected


def test_a_show_without_words_is_deleted(tmp_path):
    scores = score(tmp_path, ["a 1 s 0 1 yes", "b 1 s 0 1 no no no"], ["a 1 0 1 yes"]).as_dict()
    assert (scores["wer_lexical"], scores["missing"]) == (75, 1)


@pytest.mark.parametrize(
    ("stm", "ctm", "message"),
    [
        ("a 1 s 0 1 yes", "b 1 0 1 yes", r"hyp.ctm:1: hypothesis 'b 1' has no reference"),
        ("a 1 s 0 1 yes", "a 1 0 yes", r"hyp.ctm:1: a CTM line is"),
        ("a 1 s 0 1 yes", "a 1 0 1 yes no", r"hyp.ctm:1: a CTM line is"),
        ("a 1 s 0 1 yes", "a 1 0,5 1 yes", r"hyp.ctm:1: '0,5' is not a time"),
        ("a 1 0 1 yes no", "a 1 0 1 yes", r"ref.stm:1: 'yes' is not a time"),
        ("a 1 s 2 1 yes", "a 1 0 1 yes", r"ref.stm:1: the segment ends at 1, before"),
    ],
)
def test_mistakes_are_named_with_their_line(tmp_path, stm, ctm, message):
    with pytest.raises(UserError, match=message):
        score(tmp_path, [stm], [ctm])
