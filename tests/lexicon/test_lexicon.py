import pytest

from nutq.errors import UserError
from nutq.lexicon.lexicon import Form, Lexicon

HEADER = "word\tspelling\tprobability\tcount\n"
LEXICON = Lexicon(
    {"من": [Form("مَنْ", 0.25, 1), Form("مِنْ", 0.75, 3.5)], "nutq": [Form("nutq", 1, 0)], "في": []}
)


def test_it_is_a_mapping_with_the_likeliest_form_first():
    assert dict(LEXICON) == {
        "من": (Form("مِنْ", 0.75, 3.5), Form("مَنْ", 0.25, 1)),
        "nutq": (Form("nutq", 1, 0),),
    }
    assert "في" not in LEXICON


def test_it_is_read_back_even_after_an_editor_saved_it(tmp_path):
    path = tmp_path / "lexicon.tsv"
    LEXICON.write(path)
    assert Lexicon.read(path) == LEXICON
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert Lexicon.read(path) == LEXICON


def test_an_empty_lexicon(tmp_path):
    Lexicon({}).write(tmp_path / "lexicon.tsv")
    assert len(Lexicon.read(tmp_path / "lexicon.tsv")) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: the header"),
        ("من مِنْ\n", ":1: the header"),
        (HEADER + "a\ta\t1\t0\nb\tb\t1\n", ":3: expected"),
        (HEADER + "a\ta\t75\t0\n", ":2: give a probability"),
        (HEADER + "a\ta\t1\t0\nb\tb\tnan\t0\n", ":3: give a probability"),
        (HEADER + "a\ta\t1\t-2\n", ":2: give a probability"),
        (HEADER + "a\ta\tone\t0\n", ":2: expected"),
        (HEADER + "a\ta\t1\t0\nb\tb\t1\t0\na\tc\t1\t0\n", ":4: put the rows of a"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message, tmp_path):
    (tmp_path / "lexicon.tsv").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        Lexicon.read(tmp_path / "lexicon.tsv")
