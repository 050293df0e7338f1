"""Decoding a file block by block, at its own rate: by libsndfile, or else by ffmpeg."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import soundfile
from numpy.typing import NDArray

from nutq.errors import UserError
from nutq.progress import notify

PLAIN_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
FFMPEG_SUFFIXES = (
    *(".m4a", ".m4b", ".aac", ".amr", ".wma", ".mka"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".flv"),
)
BLOCK_SECONDS = 4
# No playlists among them: those make ffmpeg open whatever they name.
_CONTAINERS = "mov,matroska,avi,asf,flv,mpeg,mpegts,aac,ac3,amr,caf,wav,ogg,mp3,flac"

Blocks = Generator[tuple[NDArray[np.float32], int], None, None]  # (samples, channels), and the rate


class _Stream(soundfile.SoundFile):
    """soundfile seeks after each read of a seekable file, which damages mp3 and slows opus."""

    def seekable(self) -> bool:
        return False


def decoded(path: Path, start: float = 0.0, duration: float | None = None) -> Blocks:
    """As much of that stretch as the file has."""
    left = None
    with closing(_from(path, start)) as blocks:
        for block, rate in blocks:
            if left is None:
                end = None if duration is None else round((start + duration) * rate)
                left = sys.maxsize if end is None else end - round(start * rate)
            yield block[:left], rate
            if (left := left - len(block)) <= 0:
                return


def unreadable(path: Path, reason: str) -> UserError:
    formats = ", ".join(PLAIN_SUFFIXES)
    return UserError(f"{path}: unreadable audio ({reason.rstrip('.')}); use {formats}")


def _from(path: Path, start: float) -> Blocks:
    try:
        file = _Stream(path)
    except soundfile.LibsndfileError as error:
        with _ffmpeg(path, start, error.error_string) as file:
            yield from _blocks(file)
        return
    with file:
        if first := min(round(start * file.samplerate), file.frames):
            file.seek(first)
        try:
            yield from _blocks(file)
        except soundfile.LibsndfileError as error:
            notify(f"{path}: the audio breaks off ({error.error_string})")


def _blocks(file: _Stream) -> Blocks:
    while len(block := file.read(BLOCK_SECONDS * file.samplerate, "float32", always_2d=True)):
        yield block, file.samplerate


@contextmanager
def _ffmpeg(path: Path, start: float, refusal: str) -> Iterator[_Stream]:
    if not (program := shutil.which("ffmpeg")):
        raise UserError(f"{unreadable(path, refusal)}, or install ffmpeg for m4a and video")
    command = [program, "-nostdin", "-v", "error", *(["-ss", f"{start:f}"] if start else [])]
    command += ["-protocol_whitelist", "file", "-format_whitelist", _CONTAINERS]
    command += ["-i", f"file:{path.absolute()}", "-map", "0:a:0"]
    command += ["-c:a", "pcm_f32be", "-f", "au", "pipe:1"]
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        assert process.stdout
        try:
            with _Stream(process.stdout.fileno(), closefd=False) as file:
                yield file
        except soundfile.LibsndfileError:
            raise unreadable(path, refusal) from None
        finally:
            process.kill()
