import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
import soxr

from nutq.cli import main
from nutq.partition import Partitioner, Piece, partition, partitioner
from nutq.partition.features import cells_of
from nutq.partition.labels import gender_of, pitches_at


@pytest.fixture(scope="module")
def dialogue(said):
    """Three voices, each with two sentences at a time, for four rounds."""
    rounds = zip(*(said(voice, 8) for voice in ("m1", "f1", "Gene")), strict=True)
    sentences = list(rounds)
    return [
        np.concatenate(pair)
        for first, second in zip(sentences[::2], sentences[1::2], strict=True)
        for pair in zip(first, second, strict=True)
    ]


def turns_of(clips):
    found = Partitioner()
    for index, clip in enumerate(clips):
        found.add(Piece(10.0 * index, 10 * index + len(clip) / 16000, clip))
    return found.turns()


def voice(pitches):
    phases = 2 * np.pi * np.cumsum(pitches) / 16000
    return sum(np.sin(k * phases) / k for k in range(1, 12)).astype(np.float32) / 10


@pytest.mark.parametrize("pause", [1, 0])
def test_speakers_are_told_apart_with_or_without_pauses(dialogue, joined, pause):
    samples, spans = joined(dialogue, pause)
    turns = partition(samples)
    for index, (start, end) in enumerate(spans):
        inside = [turn for turn in turns if turn.start < end - 1 and turn.end > start + 1]
        assert {turn.speaker for turn in inside} == {f"speaker{index % 3 + 1}"}
    genders = {turn.speaker: turn.gender for turn in turns}
    assert (genders["speaker1"], genders["speaker2"]) == ("male", "female")


def test_speakers_are_known_again_in_later_batches(dialogue, monkeypatch):
    monkeypatch.setattr(partitioner, "_BATCH_PIECES", 5)
    turns = turns_of(dialogue)
    assert [turn.speaker[-1] for turn in turns] == list("123" * 4)
    assert [turn.end - turn.start for turn in turns] == pytest.approx(
        [len(clip) / 16000 for clip in dialogue]
    )


def test_a_forgotten_speaker_keeps_the_earlier_turns(dialogue, monkeypatch):
    monkeypatch.setattr(partitioner, "_BATCH_PIECES", 3)
    monkeypatch.setattr(partitioner, "_MOST_VOICES", 2)
    assert [turn.speaker[-1] for turn in turns_of(dialogue[:6])] == list("123423")


@pytest.mark.parametrize("length", [0, 100, 16000])
def test_a_silent_piece_is_a_turn_of_unknown_gender(length):
    assert [turn.gender for turn in turns_of([np.zeros(length, np.float32)])] == ["unknown"]
    assert turns_of([]) == []


def test_telephone_speech_is_narrow(dialogue):
    telephone = soxr.resample(soxr.resample(dialogue[1], 16000, 8000), 8000, 16000)
    assert [turn.bandwidth for turn in turns_of([dialogue[0], telephone])] == ["wide", "narrow"]


@pytest.mark.parametrize("pitch", [70, 110, 170, 180, 250, 400])
def test_pitch_is_that_of_the_source(pitch):
    found = pitches_at(voice(np.full(8000, pitch)), np.arange(1000, 7000, 500))
    np.testing.assert_allclose(found, pitch, rtol=0.025)


@pytest.mark.parametrize(
    ("pitch", "swing", "gender"),
    [(120, 0.2, "male"), (120, 0, "male"), (220, 0.2, "female"), (220, 0, "unknown")],
)
def test_gender_follows_pitch_except_in_high_chanting(pitch, swing, gender):
    samples = voice(pitch * (1 + swing * np.sin(np.arange(48000) / 2000)))
    assert gender_of(cells_of(samples).traits.sum(axis=0)) == gender


@pytest.fixture
def recording(dialogue, joined, tmp_path):
    samples, spans = joined(dialogue[:6], 1)
    soundfile.write(tmp_path / "a talk.flac", samples, 16000)
    return tmp_path / "a talk.flac", spans


@pytest.mark.skipif(not shutil.which("sctk"), reason="sctk is not installed")
def test_md_eval_reads_the_rttm(recording, tmp_path):
    file, spans = recording
    main(["partition", str(file), "--output", str(tmp_path / "sys")])
    (tmp_path / "ref").write_text(
        "".join(
            f"SPEAKER a_talk 1 {start} {end - start} <NA> <NA> s{index % 3} <NA> <NA>\n"
            for index, (start, end) in enumerate(spans)
        )
    )
    command = ["sctk", "md-eval", "-c", "0.5", "-r", "ref", "-s", "sys"]
    report = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert float(re.search(r"DIARIZATION ERROR = ([\d.]+)", report)[1]) < 1


def test_times_are_the_files_and_a_bad_row_stops_no_other(recording, tmp_path, capsys):
    file, spans = recording
    rows = f"id\tpath\tstart\ngone\tgone.wav\t0\nlate\t{file.name}\t{spans[5, 0] - 0.5}\n"
    (tmp_path / "list.tsv").write_text(rows)
    with pytest.raises(SystemExit, match="1 of 2 failed"):
        main(["partition", str(tmp_path / "list.tsv"), "--format", "json"])
    [turn] = json.loads(capsys.readouterr().out)
    assert list(turn) == ["id", "start", "end", "speaker", "gender", "bandwidth"]
    assert [turn["start"], turn["end"]] == pytest.approx(spans[5], abs=0.5)
