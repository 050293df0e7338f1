import pytest

from nutq.cli import main
from nutq.errors import UserError
from nutq.tables import read_table, write_table
from nutq.tables.tagged import read_tagged, tagged_in

INLINE = "قال <B-PERS> الفضل <I-PERS> بن ، <B-GPE> مصر"


def read(tmp_path, content, name="a.conll"):
    (tmp_path / name).write_text(content, encoding="utf-8-sig", newline="\r\n")
    return [row["entities"] for row in read_tagged(tmp_path / name)]


def convert(*arguments):
    main(["convert-entities", *map(str, arguments)])


@pytest.mark.parametrize(
    ("conll", "inline"),
    [
        ("a B-GPE B-ORG\nb I-ORG B-PERS\nc O", "<B-ORG> a <I-ORG> b c"),
        ("a B-ORG\nb B-ORG I-ORG\nc I-ORG", "<B-ORG> a <I-ORG> b <I-ORG> c"),
        ("a B-GPE B-ORG\nb B-GPE", "<B-GPE> a <B-GPE> b"),
        ("-DOCSTART- -X- O\n\n\nO\tNN\tb-per\n#\tNN\to\nc NN I-PER\n\n", "<B-PER> O # <I-PER> c"),
    ],
)
def test_the_outermost_entity_is_kept(tmp_path, conll, inline):
    assert read(tmp_path, conll) == [inline]


@pytest.mark.parametrize(
    ("conll", "message"),
    [
        ("a O\nb PERS", ":2: write a word and then its tag"),
        ("# id = x\na O\n# id = y\nb O", ":3: a blank line"),
        ("# id = x\na O\n\n# id = x\nb O", ":4: id 'x' repeats line 1"),
    ],
)
def test_a_slip_in_conll_is_named_by_its_line(tmp_path, conll, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, conll)


@pytest.mark.parametrize("header", ["", "file,sentence\n"])
def test_cv18_has_unquoted_commas(tmp_path, header):
    content = f"{header}x.mp3,وقال, ‹الفضل B-PERS> ‹بن I-PERS>, نعم\n\n"
    assert read(tmp_path, content, "a.csv") == ["وقال, <B-PERS> الفضل <I-PERS> بن , نعم"]


@pytest.mark.parametrize("name", ["b.conll", "b.txt", "b.csv", "b.tsv"])
def test_each_format_reads_back(tmp_path, name):
    write_table(tmp_path / "a.tsv", [{"id": "x y", "path": "x.mp3", "text": INLINE}])
    convert(tmp_path / "a.tsv", "--output", tmp_path / name)
    assert [row["entities"] for row in read_tagged(tmp_path / name)] == [INLINE]


def test_mending_normalizing_and_filtering(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("<B-DATE> ( <I-DATE> ١٩٤٨ ، <I-PERS> أَحْمَدُ\nلا أحد\n")
    convert(tmp_path / "a.txt", "--normalize", "--with-entity", "--format", "inline")
    out, err = capsys.readouterr()
    assert out == "<B-DATE> 1948 <B-PERS> احمد\n"
    assert "1 stray I- tags" in err and "1 of 2" in err


def test_a_corrected_file_joins_its_table(tmp_path):
    rows = [{"id": name, "path": f"{name}.wav", "text": "قال علي"} for name in "ab"]
    write_table(table := tmp_path / "corpus.tsv", rows)
    (corrected := tmp_path / "done.conll").write_text("# id = b\nقال O\nعلي B-PERS\n")
    convert(corrected, "--table", table, "--output", out := tmp_path / "new" / "train.tsv")
    [row] = read_table(out)
    assert (row["id"], row.audio, row["entities"]) == ("b", tmp_path / "b.wav", "قال <B-PERS> علي")
    with pytest.raises(SystemExit, match="overwrite"):
        convert(corrected, "--table", table, "--output", table)


def test_wojood_keeps_every_word_and_only_whole_entities(shared):
    rows = read_tagged(shared / "entities/wojood/test.txt")
    sentences = list(map(tagged_in, rows))
    lines = (shared / "entities/wojood/test.txt").read_text().splitlines()
    assert [word for one in sentences for word in one.words] == [x.split()[0] for x in lines if x]
    outside = [tag == "O" for one in sentences for tag in one.tags]
    assert (
        sum(a != (x.split()[1] == "O") for a, x in zip(outside, filter(None, lines), strict=True))
        < 10
    )
