import json
import random

import pytest

from nutq.cli import main
from nutq.score import score_entities
from nutq.tables import write_table
from nutq.text.tags import Tagged

REFERENCE = "زار <B-PERS> محمد <I-PERS> علي مدينة <B-GPE> القدس"
WRONG_TYPE = "زار <B-ORG> محمد <I-ORG> علي مدينة <B-GPE> القدس"
WRONG_BOUNDARY = "زار <B-PERS> محمد علي مدينة <B-GPE> القدس"
MISSPELT = "زار <B-PERS> محمود <I-PERS> علي مدينة <B-GPE> القدس"
UNTAGGED = "زار محمد علي مدينة القدس"
RATES = ("wer", "coer", "cver", "f1")


def rates(reference, hypothesis):
    pooled = score_entities([reference], [hypothesis]).pooled()
    return tuple(pooled[name] and round(pooled[name], 1) for name in RATES)


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        (REFERENCE, (0, 0, 0, 100)),
        (WRONG_TYPE, (0, 66.7, 50, 50)),
        (WRONG_BOUNDARY, (0, 33.3, 50, 50)),
        (MISSPELT, (20, 0, 50, 50)),
        (UNTAGGED, (0, 100, 100, 0)),
        (None, (100, 100, 100, 0)),
        ("ثم " + REFERENCE, (20, 0, 0, 100)),
        ("زَارَ <b-pers>مُحَمَّدٌ ‹عَلِيّ I-PERS>، مدينة <B-GPE> القدس.", (0, 0, 0, 100)),
    ],
)
def test_worked_examples(hypothesis, expected):
    assert rates(REFERENCE, hypothesis) == expected


def test_references_without_entities_have_no_rate_but_insertions_count():
    assert rates(UNTAGGED, UNTAGGED) == (0, None, None, None)
    assert rates(UNTAGGED, REFERENCE) == (0, None, None, 0)
    pooled = score_entities([UNTAGGED, REFERENCE], [REFERENCE, REFERENCE]).pooled()
    assert (pooled["coer"], pooled["cver"], pooled["precision"]) == (100, 100, 50)


def test_hamza_madda_and_eastern_digits_are_forgiven():
    assert rates("<B-PERS> أحمد آل <B-DATE> ١٩٤٨", "<B-PERS> احمد ال <B-DATE> 1948")[:3] == (
        0,
        0,
        0,
    )


def test_only_f1_asks_where_an_entity_is():
    assert rates("<B-PERS> حسن خلق حسن", "حسن خلق <B-PERS> حسن") == (0, 0, 0, 0)


def test_errors_by_tag():
    hypotheses = [WRONG_TYPE, WRONG_BOUNDARY, REFERENCE + " <B-DATE> أمس"]
    by_tag = score_entities([REFERENCE] * 3, hypotheses).as_dict()["errors_by_tag"]
    assert {tag: tuple(counts.values()) for tag, counts in by_tag.items()} == {
        "B-DATE": (0, 0, 1, 0, None),  # reference, substitutions, insertions, deletions, CoER
        "B-GPE": (3, 0, 0, 0, 0),
        "B-PERS": (3, 1, 0, 0, 100 / 3),
        "I-PERS": (3, 1, 0, 1, 200 / 3),
    }


def test_ill_formed_hypotheses_are_scored_as_they_are_and_counted():
    scores = score_entities(["<B-PERS> علي"] * 2, ["<I-PERS> علي", "علي <B-PERS>"]).as_dict()
    assert (scores["coer"], scores["cver"]) == (100, 50)
    assert (scores["stray_tags"], scores["wordless_tags"]) == (1, 1)


def test_on_equal_words_f1_is_that_of_conll():
    draw, tags = random.Random(0), ["O", "O", "B-A", "I-A", "B-B", "I-B"]
    words = [tuple(draw.choices(["من", "في"], k=6)) for _ in range(200)]
    sides = [[Tagged(own, tuple(draw.choices(tags, k=6))) for own in words] for _ in range(2)]
    wanted, found = ({(i, s) for i, one in enumerate(side) for s in one.spans} for side in sides)
    f1 = score_entities(*([str(one) for one in side] for side in sides)).pooled()["f1"]
    assert f1 == pytest.approx(200 * len(wanted & found) / (len(wanted) + len(found)))


@pytest.fixture
def score(tmp_path, capsys):
    def run(*arguments):
        main(["score", "entities", "--json", *map(str, arguments)])
        return json.loads(capsys.readouterr().out)

    return run


def test_every_format_scores_alike(tmp_path, score):
    conll = "زار O\nمحمد B-PERS\nعلي I-PERS\nمدينة O\nالقدس B-GPE\n"
    (tmp_path / "plain.txt").write_text(conll)
    (tmp_path / "named.conll").write_text(f"# id = a\n{conll}")
    (tmp_path / "inline.txt").write_text(REFERENCE)
    (tmp_path / "cv.csv").write_text("a.mp3,زار ‹محمد B-PERS> ‹علي I-PERS>, مدينة ‹القدس B-GPE>")
    write_table(tmp_path / "column.tsv", [{"id": "a", "text": UNTAGGED, "entities": REFERENCE}])
    write_table(hypotheses := tmp_path / "hyp.tsv", [{"id": "a", "text": WRONG_BOUNDARY}])
    for name in ("plain.txt", "named.conll", "inline.txt", "cv.csv", "column.tsv"):
        scores = score(tmp_path / name, hypotheses)
        assert [round(scores[rate]) for rate in RATES] == [0, 33, 50, 50], name


def test_a_reference_with_its_tags_after_the_words_is_refused(tmp_path, score):
    (file := tmp_path / "ref.txt").write_text("زار\nزار محمد <B-PERS>\n")
    with pytest.raises(SystemExit, match=r"ref\.txt:2: a tag has no word"):
        score(file, file)


def test_a_column_of_entities_that_is_not_the_text_is_refused(tmp_path, score):
    write_table(file := tmp_path / "a.tsv", [{"id": "a", "text": UNTAGGED, "entities": "PERS"}])
    with pytest.raises(SystemExit, match="must hold the same words"):
        score(file, file)


def test_the_report_highlights_entities_and_keeps_markup_as_text(tmp_path, capsys):
    files = {name: tmp_path / f"{name}.tsv" for name in ("ref", "hyp")}
    write_table(files["ref"], [{"id": "<script>", "text": REFERENCE}])
    write_table(files["hyp"], [{"id": "<script>", "text": WRONG_TYPE}])
    options = ["--report", tmp_path / "r.html", "--details", tmp_path / "details"]
    main(["score", "entities", *map(str, [*files.values(), *options])])
    page = (tmp_path / "r.html").read_text()
    assert page.count('<mark class="entity alone">محمد علي') == 2
    assert page.count('<mark class="entity">القدس') == 2
    assert "<script>" not in page and "no marks" not in page
    assert "I-PERS" in capsys.readouterr().out
    assert "PERS:محمد_علي ORG:محمد_علي 1" in (tmp_path / "details/values/ops").read_text()
