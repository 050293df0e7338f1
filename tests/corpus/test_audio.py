import shutil
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from nutq.corpus.audio import SAMPLE_RATE, Clip, blocks_of, samples_of
from nutq.errors import UserError

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def sweep(rate=SAMPLE_RATE, seconds=7):
    time = np.arange(seconds * rate) / rate
    return (0.3 * np.sin(2 * np.pi * (100 + 40 * time) * time)).astype(np.float32)


def likeness(samples, expected):
    return np.corrcoef(samples[: len(expected)], expected)[0, 1]


def ffmpeg(tmp_path, name, *options):
    soundfile.write(source := tmp_path / "source.wav", sweep(44100), 44100)
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, tmp_path / name], check=True)
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [("a.wav", 8000, 1), ("a.flac", 96000, 6), ("a.mp3", 44100, 2), ("a.ogg", 22050, 1)],
)
def test_blocks_equal_the_file_read_whole(tmp_path, name, rate, channels):
    soundfile.write(file := tmp_path / name, np.tile(sweep(rate)[:, None], channels), rate)
    whole = soundfile.read(file, dtype="float32", always_2d=True)[0].mean(axis=1)
    expected, blocks = soxr.resample(whole, rate, SAMPLE_RATE), list(blocks_of(file))
    assert max(map(len, blocks)) < 3 * SAMPLE_RATE
    np.testing.assert_allclose(np.concatenate(blocks), expected, atol=1e-5)
    np.testing.assert_allclose(Clip(file, 2, 3).read()[500:-500], expected[32500:79500], atol=1e-3)


def test_an_array_is_given_back_in_blocks():
    np.testing.assert_array_equal(np.concatenate(list(blocks_of(sweep()))), sweep())


def test_memory_does_not_grow_with_the_file(tmp_path):
    soundfile.write(file := tmp_path / "a.wav", np.zeros((300 * 8000, 2), np.int16), 8000)
    tracemalloc.start()
    assert sum(map(len, blocks_of(file))) == 300 * SAMPLE_RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


@pytest.mark.parametrize(("gains", "gain"), [((1, -1), 1), ((0, 1), 0.5), ((1, -0.8, 1), 2.8 / 3)])
def test_channels_do_not_cancel(tmp_path, gains, gain):
    soundfile.write(file := tmp_path / "a.wav", np.outer(sweep(), gains), SAMPLE_RATE)
    np.testing.assert_allclose(samples_of(file), gain * sweep(), atol=1e-4)


def test_joined_mp3s_are_read_past_the_first_header(tmp_path):
    soundfile.write(file := tmp_path / "a.mp3", sweep(), SAMPLE_RATE)
    file.write_bytes(file.read_bytes() * 3 + b"TAG" + bytes(125))
    assert likeness(samples_of(file), np.tile(sweep(), 3)) > 0.99
    assert likeness(Clip(file, 15, 2).read(), sweep()[16000:48000]) > 0.99


@pytest.mark.parametrize("padding", [0, 300])
def test_an_mp3_without_a_header_is_read_to_its_end(tmp_path, padding):
    loud = np.random.default_rng(0).uniform(-0.5, 0.5, 44100)
    soundfile.write(file := tmp_path / "a.mp3", np.append(loud, sweep(44100)), 44100)
    data = file.read_bytes()
    file.write_bytes(bytes(padding) + data[data.index(b"\xff\xfb", data.index(b"LAME")) :])
    assert soundfile.info(file).duration < 6
    assert len(samples_of(file)) / SAMPLE_RATE == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3"])
def test_a_truncated_file_is_read_as_far_as_it_goes(tmp_path, name, capsys):
    soundfile.write(file := tmp_path / name, sweep(), SAMPLE_RATE)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    samples = samples_of(file)
    assert 3.9 < len(samples) / SAMPLE_RATE < 5.5
    assert likeness(sweep(), samples) > 0.99
    assert ("damaged" in capsys.readouterr().err) == (name == "a.flac")
    for clip in (Clip(file, 1, 5.5), Clip(file, 6.5), Clip(file, 60)):
        with pytest.raises(UserError, match="not within"):
            clip.read()


@needs_ffmpeg
@pytest.mark.parametrize("name", ["-i.m4a", "concat:a|b.m4a", "pipe:0", "درس %03d $(x).m4a"])
def test_ffmpeg_takes_any_name_for_a_file(tmp_path, monkeypatch, name):
    ffmpeg(tmp_path, "a.m4a").rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert likeness(samples_of(name), sweep()) > 0.99
    assert likeness(Clip(Path(name), 3, 2).read(), sweep()[48000:80000]) > 0.99


@needs_ffmpeg
def test_a_video_gives_its_sound_or_says_that_it_has_none(tmp_path):
    picture = "-f", "lavfi", "-i", "color=s=16x16:r=1:d=7", "-c:v", "mpeg4"
    assert likeness(samples_of(ffmpeg(tmp_path, "a.mp4", *picture)), sweep()) > 0.99
    with pytest.raises(UserError, match="no sound"):
        samples_of(ffmpeg(tmp_path, "mute.mp4", *picture, "-an"))


@needs_ffmpeg
def test_a_playlist_is_not_followed(tmp_path):
    ffmpeg(tmp_path, "a.m4a")
    (file := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.m4a\n")
    with pytest.raises(UserError, match="unreadable audio"):
        samples_of(file)


def test_without_ffmpeg_the_message_names_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (file := tmp_path / "a.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(100))
    with pytest.raises(UserError, match="install ffmpeg"):
        samples_of(file)
