"""A Kaldi data directory as table rows."""

from __future__ import annotations

import io
import subprocess
from pathlib import Path

import soundfile

from nutq.errors import UserError
from nutq.tables import Row, read_utterances


def read_kaldi_directory(folder: Path, piped_audio: Path) -> list[Row]:
    """Join text, wav.scp, and any segments, utt2spk, spk2gender and utt2<group>. The output of
    each command in wav.scp is kept in `piped_audio`."""
    recordings, segments = _entries(folder / "wav.scp"), _entries(folder / "segments")
    speakers, genders = _entries(folder / "utt2spk"), _entries(folder / "spk2gender")
    groups = {
        name: _entries(file)
        for file in sorted(folder.glob("utt2*"))
        if (name := file.name.removeprefix("utt2")) not in ("spk", "dur", "num_frames", "uniq")
    }
    paths: dict[str, Path] = {}
    rows = read_utterances(folder / "text", ids=True)
    for row in rows:
        recording = row["id"]
        if segments:
            segment = _entry(segments, row["id"], row, "segments")
            if len(fields := segment["text"].split()) != 3:
                raise UserError(f"{segment.where}: expected: utterance recording start end")
            recording, row["start"], end = fields
            row["end"] = "" if end == "-1" else end
        if recording not in paths:
            entry = _entry(recordings, recording, row, "wav.scp")
            paths[recording] = _audio_file(entry, piped_audio)
        row["path"] = str(paths[recording])
        if speakers:
            row["speaker"] = _entry(speakers, row["id"], row, "utt2spk")["text"]
        if row.get("speaker") in genders:
            row["gender"] = genders[row["speaker"]]["text"]
        for name, values in groups.items():
            row[name] = values[row["id"]]["text"] if row["id"] in values else ""
    return rows


def _entries(file: Path) -> dict[str, Row]:
    return {row["id"]: row for row in read_utterances(file, ids=True)} if file.exists() else {}


def _entry(entries: dict[str, Row], key: str, utterance: Row, file_name: str) -> Row:
    if key not in entries:
        raise UserError(f"{utterance.where}: '{key}' is not in {file_name}")
    return entries[key]


def _audio_file(entry: Row, piped_audio: Path) -> Path:
    """Kaldi's paths are relative to a recipe's folder, which lies somewhere above the data."""
    source = entry["text"]
    if not source.endswith("|"):
        bases = [Path.cwd(), *entry.file.absolute().parents]
        return next((base / source for base in bases if (base / source).is_file()), Path(source))
    output = subprocess.run(source[:-1], shell=True, capture_output=True, check=False)
    try:
        output.check_returncode()
        samples, rate = soundfile.read(io.BytesIO(output.stdout))
    except (subprocess.CalledProcessError, soundfile.LibsndfileError):
        complaint = output.stderr.decode(errors="replace").strip()
        raise UserError(f"{entry.where}: the command gave no audio. {complaint}") from None
    piped_audio.mkdir(parents=True, exist_ok=True)
    file = piped_audio.absolute() / f"{entry.line}.flac"
    soundfile.write(file, samples, rate)
    return file
