import pytest

from nutq.corpus.captions import read_transcript, transcript_beside
from nutq.errors import UserError

SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>الله أكبر</i>
الله أكبر
2
00:00:03,000 --> 00:00:04,000
1984

3
00:00:05,000 --> 00:00:06,000
"""
VTT = """WEBVTT - title

NOTE not said

STYLE
::cue { color: red }

opening
00:01.000 --> 00:02.000 align:start
<v Ali>الله أكبر</v>
الله&nbsp;أكبر

00:03.000 --> 00:04.000
<c.loud>1984</c>
"""
ROLL_UP = """WEBVTT

00:01.000 --> 00:02.000
\x20
ذهب<00:00:01.500><c> الولد</c>

00:02.000 --> 00:03.000
ذهب الولد
إلى<00:00:02.500><c> البيت</c>
"""
SAID = "الله أكبر الله أكبر 1984"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.SRT", SRT, SAID),
        ("a.vtt", VTT, SAID),
        ("a.txt", SRT, SAID),
        ("a.txt", "الله أكبر\n\nالله أكبر\n1984", SAID),
        ("a.vtt", ROLL_UP, "ذهب الولد إلى البيت"),
    ],
)
def test_only_what_is_said_is_read(tmp_path, name, content, said):
    (tmp_path / name).write_text(content, encoding="utf-8-sig", newline="\r\n")
    assert read_transcript(tmp_path / name).split() == said.split()


def test_subtitles_without_times(tmp_path):
    (tmp_path / "a.srt").write_text("1\nwords\n")
    with pytest.raises(UserError, match="no cue has a line of times"):
        read_transcript(tmp_path / "a.srt")


def test_the_transcript_beside_a_recording_must_be_the_only_one(tmp_path):
    with pytest.raises(UserError, match="give its transcript"):
        transcript_beside(tmp_path / "a [1].mp3")
    (tmp_path / "a [1].SRT").touch()
    assert transcript_beside(tmp_path / "a [1].mp3").name == "a [1].SRT"
    (tmp_path / "a [1].txt").touch()
    with pytest.raises(UserError, match=r"SRT or a \[1\].txt"):
        transcript_beside(tmp_path / "a [1].mp3")
