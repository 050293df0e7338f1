"""Each format is read back by a parser that is not nutq's."""

import csv
import html
import io
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import srt
import webvtt
from praatio import textgrid

from nutq.recognizer.formats import FORMATS, Result
from nutq.recognizer.subtitles import LINE_LETTERS, LONGEST_SECONDS, cues
from nutq.recognizer.transcript import RecognizedWord, Segment, Transcript
from nutq.text import strip_marks

WORDS = ("فِي", "الْمَدْرَسَةِ", "ذَهَبَ", "فَسَيَكْفِيكَهُمُ", "قَالَ")


def random_transcript(seed):
    draw, time, segments = np.random.default_rng(seed), 3590.0, []
    for number in range(6):
        words, pace = [], draw.choice([0.1, 0.4, 1.5])
        for _ in range(draw.integers(1, 40)):
            start = round(time + draw.choice([0, 0, 0, 0.1, 0.5, 2.0]), 2)
            time = round(start + pace * draw.uniform(0.5, 1), 2)
            words.append(
                RecognizedWord(str(draw.choice(WORDS)), start, time, 0.5, f"s{number % 2}")
            )
        segments.append(Segment(tuple(words), "male", "wide"))
    return Transcript.of(segments, time + 1)


def written(name, transcript, speakers=False):
    FORMATS[name].write(stream := io.StringIO(), [Result("a b", "a b", transcript)], speakers)
    return stream.getvalue()


def tiers_of(transcript, tmp_path):
    (file := tmp_path / "a.TextGrid").write_text(written("textgrid", transcript), encoding="utf-8")
    grid = textgrid.openTextgrid(str(file), includeEmptyIntervals=True)
    for tier in grid.tiers:
        edges = [0, *(time for entry in tier.entries for time in entry[:2]), grid.maxTimestamp]
        assert edges[::2] == edges[1::2]
    return {tier.name: [tuple(e) for e in tier.entries if e.label] for tier in grid.tiers}


@pytest.mark.parametrize("seed", range(5))
def test_subtitles_hold_every_word_in_readable_cues(seed):
    transcript = random_transcript(seed)
    subtitles = list(srt.parse(written("srt", transcript)))
    captions = list(webvtt.from_string(written("vtt", transcript)))
    assert [s.index for s in subtitles] == list(range(1, len(captions) + 1))
    words, last = iter(transcript.words), 0
    for subtitle, caption in zip(subtitles, captions, strict=True):
        start, end = subtitle.start.total_seconds(), subtitle.end.total_seconds()
        assert last <= start < end <= start + LONGEST_SECONDS + 1e-6
        assert caption.text == subtitle.content
        assert caption.end == srt.timedelta_to_srt_timestamp(subtitle.end).replace(",", ".")
        assert len(lines := caption.text.splitlines()) <= 2
        assert max(len(strip_marks(line)) for line in lines) <= LINE_LETTERS
        for text, word in zip(caption.text.split(), words, strict=False):
            assert (text, caption.voice) == (word.text, word.speaker)
            assert start <= word.start < word.end <= end
        last = end
    assert next(words, None) is None


def test_a_cue_ends_at_a_pause_and_a_short_one_stays_on():
    times = [(0, 1), (1, 2), (2, 3), (3.9, 5), (5, 6), (6, 7), (7, 8), (20, 20.2)]
    transcript = Transcript([RecognizedWord("قال", *span, 1.0) for span in times])
    assert [cue[:2] for cue in cues(transcript.segments)] == [(0, 3), (3.9, 8), (20, 21)]


def test_words_that_look_like_markup_stay_text(tmp_path):
    texts = ["<i>", "-->", "&amp;", r"{\an8}", '"a"', "قال"]
    words = [RecognizedWord(t, n, n + 1, 1.0, "A>\n\nB") for n, t in enumerate(texts)]
    transcript = Transcript(words)
    [caption] = webvtt.from_string(written("vtt", transcript))
    assert html.unescape(caption.text) == "\u200f" + transcript
    assert html.unescape(caption.voice) == "A> B"
    [subtitle] = srt.parse(written("srt", transcript, speakers=True))
    assert not re.search(r"<\w|-->|{\\", subtitle.content)
    assert subtitle.content.replace("\u2060", "") == "[A> B]\n\u200f" + transcript
    assert [label for *_, label in tiers_of(transcript, tmp_path)["words"]] == texts


def test_a_textgrid_has_words_segments_and_speakers(tmp_path):
    transcript = random_transcript(0)
    assert tiers_of(transcript, tmp_path) == {
        "speakers": [(s.start, s.end, s.speaker) for s in transcript.segments],
        "segments": [(s.start, s.end, s.text) for s in transcript.segments],
        "words": [(w.start, w.end, w.text) for w in transcript.words],
    }


def test_a_textgrid_takes_words_that_overlap_or_have_no_length(tmp_path):
    words = [RecognizedWord("a", 0, 2, 1), RecognizedWord("b", 1, 2, 1)]
    assert tiers_of(Transcript(words), tmp_path)["words"] == [(0, 2, "a"), (2, 2.001, "b")]


def test_silence_gives_files_that_parse(tmp_path):
    silence = Transcript.of([], 5.0)
    assert not list(srt.parse(written("srt", silence)))
    assert not webvtt.from_string(written("vtt", silence)).captions
    assert not any(tiers_of(silence, tmp_path).values())
    assert written("text", silence) == "\n"


def test_json_tsv_and_text_agree():
    transcript = random_transcript(1)
    [result] = json.loads(written("json", transcript))
    assert [RecognizedWord(**word) for word in result["words"]] == list(transcript.words)
    assert written("text", transcript) == result["text"] + "\n" == transcript + "\n"
    rows = csv.DictReader(io.StringIO(written("tsv", transcript, True)), dialect="excel-tab")
    segments = [{"id": "a b", **{k: str(v) for k, v in s.items()}} for s in result["segments"]]
    assert list(rows) == segments
    lines = written("text", transcript, True).splitlines()
    assert lines == [f"{s.speaker}: {s.text}" for s in transcript.segments]


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
def test_sclite_finds_each_word_of_a_ctm_in_its_segment(tmp_path):
    transcript = random_transcript(2)
    (tmp_path / "a.ctm").write_text(written("ctm", transcript), encoding="utf-8")
    lines = [f"a_b 1 s {s.start} {s.end} {s.text}\n" for s in transcript.segments]
    (tmp_path / "a.stm").write_text("".join(lines), encoding="utf-8")
    command = ["sctk", "sclite", "-r", "a.stm", "stm", "-h", "a.ctm", "ctm", "-e", "utf-8"]
    command += ["-o", "rsum", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    counts = re.findall(r"\d+", next(line for line in report.splitlines() if "Sum" in line))
    assert counts[1:6] == [str(len(transcript.words))] * 2 + ["0"] * 3
