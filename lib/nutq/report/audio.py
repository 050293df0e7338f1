"""An utterance's audio, small enough to live inside the page."""

from __future__ import annotations

import base64
import io
from dataclasses import replace
from functools import lru_cache

import soundfile

from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.errors import UserError
from nutq.progress import notify
from nutq.tables import Row

LONGEST_SECONDS = 60


def audio_source(row: Row) -> str | None:
    """A data URL. A report is still worth having where the audio is gone."""
    try:
        return _encoded(Clip.from_row(row)) if row.get("path") else None
    except UserError as error:
        notify(f"no audio in the report for '{row['id']}': {error}")
        return None


@lru_cache(maxsize=64)
def _encoded(clip: Clip) -> str:
    with clip.open() as file:
        seconds = clip.span(file)[1] / file.samplerate
    samples = replace(clip, duration=min(seconds, LONGEST_SECONDS)).read()
    mp3 = io.BytesIO()
    soundfile.write(mp3, samples, SAMPLE_RATE, format="MP3", compression_level=0.9)
    return "data:audio/mpeg;base64," + base64.b64encode(mp3.getvalue()).decode()
