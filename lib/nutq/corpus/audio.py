"""Audio files as 16 kHz mono samples."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from nutq.errors import UserError
from nutq.tables import Row

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
_OVERRUN_SECONDS = 0.1  # segment times are rounded, so they may pass the audio's end by a little

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Clip:
    """A stretch of an audio file; without a duration, all from `start` on."""

    path: Path
    start: float = 0.0
    duration: float | None = None

    @classmethod
    def from_row(cls, row: Row) -> Clip:
        """From a table's columns `path`, and perhaps `start` with `end` or `duration`."""
        start, end = _seconds(row, "start"), _seconds(row, "end")
        if end is not None:
            return cls(row.audio, start or 0.0, end - (start or 0.0))
        # A duration without a start only describes the file, and often in milliseconds.
        return cls(row.audio) if start is None else cls(row.audio, start, _seconds(row, "duration"))

    def read(self) -> Samples:
        with self.open() as file:
            first, count = self.span(file)
            if first:
                file.seek(first)
            samples = file.read(count, dtype="float32", always_2d=True).mean(axis=1)
            if file.samplerate != SAMPLE_RATE:
                samples = soxr.resample(samples, file.samplerate, SAMPLE_RATE)
        if not np.isfinite(samples).all():
            raise UserError(f"{self.path}: the audio holds samples that are not numbers")
        return np.asarray(samples, np.float32)

    def span(self, file: soundfile.SoundFile) -> tuple[int, int]:
        """The first sample and the number of samples, at the file's own rate."""
        length = file.frames / file.samplerate
        end = length if self.duration is None else self.start + self.duration
        if self.start > min(end, length) or end > length + _OVERRUN_SECONDS:
            raise UserError(
                f"{self.path}: {self.start:g} to {end:g} s is not within its {length:.2f} s"
            )
        first = round(self.start * file.samplerate)
        return first, min(round(end * file.samplerate), file.frames) - first

    @contextmanager
    def open(self) -> Iterator[soundfile.SoundFile]:
        if not self.path.is_file():
            raise UserError(f"{self.path}: no such audio file")
        formats = ", ".join(AUDIO_SUFFIXES)
        if self.path.suffix.lower() == ".raw":  # for which soundfile wants to be told the rate
            raise UserError(f"{self.path}: unreadable audio (it has no header); use {formats}")
        try:
            with soundfile.SoundFile(self.path) as file:
                yield file
        except soundfile.LibsndfileError as error:
            reason = error.error_string.rstrip(".")
            raise UserError(f"{self.path}: unreadable audio ({reason}); use {formats}") from None


Sound = str | PathLike[str] | Clip | np.ndarray


def samples_of(audio: Sound) -> Samples:
    """Of a file, a clip, or mono samples at 16 kHz between -1 and 1."""
    if not isinstance(audio, np.ndarray):
        return (audio if isinstance(audio, Clip) else Clip(Path(audio))).read()
    if audio.ndim != 1 or audio.dtype.kind != "f":
        raise UserError("samples must be one channel of floats, at 16 kHz")
    return np.ascontiguousarray(audio, np.float32)


def _seconds(row: Row, column: str) -> float | None:
    if not row.get(column):
        return None
    try:
        if 0 <= (seconds := float(row[column].replace(",", "."))) < float("inf"):
            return seconds
    except ValueError:
        pass
    raise UserError(f"{row.where}: {column} '{row[column]}' is not a number of seconds")
