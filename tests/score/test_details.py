from pathlib import Path

from nutq.score import score_asr
from nutq.score.details import write_details
from nutq.score.result import Result
from nutq.tables import Row, read_table


def write(folder, names, speakers, references, hypotheses, protocol="default"):
    rows = [Row({"id": n, "speaker": s}, Path(), 0) for n, s in zip(names, speakers, strict=True)]
    scores = score_asr(references, hypotheses, protocol)
    write_details(Result(rows, scores), folder)
    return scores


def test_kaldis_details(tmp_path):
    write(tmp_path, ["u1", "u2", "u3"], "AAB", ["a b c", "b d", "e"], ["a x c y", "x d", None])

    def lines(name):
        return (tmp_path / "lexical" / name).read_text().splitlines()

    assert lines("per_utt")[:4] == [
        "u1 ref a b c ***",
        "u1 hyp a x c y",
        "u1 op C S C I",
        "u1 #csid 2 1 1 0",
    ]
    assert lines("ops") == ["substitution b x 2", "insertion *** y 1", "deletion e *** 1"]
    assert lines("per_spk")[1:3] == [
        "A raw 2 5 3 2 1 0 3 2",
        "A sys 2 5 60.00 40.00 20.00 0.00 60.00 100.00",
    ]
    assert lines("per_spk")[-2] == "SUM raw 3 6 3 2 1 1 4 3"
    rows = read_table(tmp_path / "utterances.tsv", ["id"])
    assert [(row["wer_lexical"], row["wer_lexical.of"]) for row in rows[:2]] == [
        ("2", "3"),
        ("1", "2"),
    ]


def test_sclite_reads_the_trn_and_the_ctm_whatever_the_ids(tmp_path, sclite, random_pairs):
    names = [f"{start} {n}" for n in range(8) for start in ("=1+1", "a (b)", ";;", "../س", "-x")]
    speakers = ["al-Ali", "b_c", "", "سعد"] * 10
    references, hypotheses = random_pairs(0)
    hypotheses[0] = references[1] = ""
    scores = write(tmp_path, names, speakers, references, hypotheses, "sclite")
    for view, texts in scores.texts.items():
        for files in (("ref.trn", "hyp.trn"), ("ref.stm", "hyp.ctm")):
            found = [errors for errors, _ in sclite(*(tmp_path / view / name for name in files))]
            assert sorted(found) == sorted(texts.words.errors().tolist())
    assert read_table(tmp_path / "utterances.tsv", ["id"])[0]["id"] == "%3D1%2B1%200"
