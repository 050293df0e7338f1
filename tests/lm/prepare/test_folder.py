import gzip
from dataclasses import replace

import pytest

from nutq.errors import UserError
from nutq.lm.prepare import parallel
from nutq.lm.prepare.folder import prepare_text
from nutq.lm.sources import read_sources
from nutq.settings.text import TextSettings

NEWS = [f"وصل {number} رجلا إلى المدينة" for number in range(1, 200)] + ["عاد الى بيته"]
SETTINGS = TextSettings()


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


@pytest.fixture
def prepare(make_data, tmp_path):
    data = make_data(
        train={"read": ["ذَهَبَ الْوَلَدُ. ثُمَّ عَادَ،", "3 أَيَّامٍ"]},
        held_out={"read": ["نَعَمْ!"]},
        dev={"read": ["عَامَ 2000"]},
    )

    def run(texts, settings=SETTINGS, jobs=1, out="text"):
        for name, content in texts.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            is_lines = isinstance(content, list)
            (tmp_path / name).write_bytes("\n".join(content).encode() if is_lines else content)
        prepare_text(data, [tmp_path / name for name in texts], tmp_path / out, settings, jobs)
        return read_sources(tmp_path / out)

    return run


def test_transcripts_keep_their_marks_and_bounds(prepare, tmp_path):
    [source] = prepare({})
    assert (source.name, source.kind, source.vowelling) == ("read", "transcripts", "full")
    assert lines(source.train) == ["ذَهَبَ الْوَلَدُ ثُمَّ عَادَ", "ثلاثة أَيَّامٍ"]
    assert (lines(source.held_out), source.words) == (["نَعَمْ"], 6)
    assert lines(tmp_path / "text/dev.txt") == ["عَامَ ألفين"]
    assert lines(tmp_path / "text/dev.written.txt") == ["عَامَ 2000"]


def test_vowelling_is_inferred_or_declared_and_full_text_is_not_mended(prepare):
    texts = {"news.txt": NEWS, "marked.txt": ["كَتَبَ 1999 سَطْرًا"]}
    _, news, marked = prepare(texts)
    assert (news.vowelling, marked.vowelling) == ("none", "full")
    assert "عاد إلى بيته" in lines(news.train) + lines(news.held_out)
    _, news, _ = prepare(texts, TextSettings(vowelling={"news": "full"}))
    assert news.vowelling == "full"
    assert "عاد الى بيته" in lines(news.train) + lines(news.held_out)


def test_names_never_collide(prepare):
    names = ["a/News.txt", "b/news.txt.gz", "read.txt", "$(x) أخبار|.2020.txt"]
    texts = {name: [f"نص {index}"] for index, name in enumerate(names)}
    texts["b/news.txt.gz"] = gzip.compress("\ufeffنص 1\r\n".encode())
    sources = prepare(texts)[1:]
    assert [source.name for source in sources] == ["News", "news-2", "read-2", "x_أخبار_2020"]
    assert [lines(s.train) for s in sources] == [
        ["نص صفر"],
        ["نص واحد"],
        ["نص اثنين"],
        ["نص ثلاثة"],
    ]


def test_held_out_is_seeded_capped_and_has_no_copy_in_training(prepare):
    def split(settings):
        source = prepare({"news.txt": NEWS + NEWS[:100]}, settings)[1]
        return lines(source.train), lines(source.held_out)

    train, held_out = split(SETTINGS)
    assert (len(train), len(held_out)) == (295, 5)
    assert not set(train) & set(held_out)
    assert split(SETTINGS) == (train, held_out)
    assert split(replace(SETTINGS, seed=1))[1] != held_out
    assert len(split(replace(SETTINGS, held_out_sentences=2))[1]) == 2


def test_a_tables_text_column(prepare):
    source = prepare({"posts.csv": ["id,Text", '7,"نعم, لا"']})[1]
    assert lines(source.train) == ["نعم لا"]


def test_processes_change_nothing(prepare, monkeypatch, tmp_path):
    prepare({"news.txt": NEWS}, out="one")
    monkeypatch.setattr(parallel, "_CHUNK_CHARACTERS", 300)
    prepare({"news.txt": NEWS}, jobs=2, out="two")
    one, two = ({p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("one", "two"))
    assert one == two


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"empty.txt": []}, "empty.txt: has no Arabic sentence"),
        ({"old.txt": "نعم".encode("cp1256")}, "old.txt:1: not UTF-8"),
        ({"text/dev.txt": ["نعم"]}, "holds one of the texts"),
    ],
)
def test_faults(texts, message, prepare):
    with pytest.raises(UserError, match=message):
        prepare(texts)
