"""NIST's transcript formats: trn, and CTM words placed in STM segments by time."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from nutq.errors import UserError
from nutq.tables import Row, read_lines

IGNORED = "ignore_time_segment_in_scoring"

_TRN_LINE = re.compile(r"(.*)\(([^()]+)\)")
_LABEL = re.compile(r"<([^<>\s]*)>(?:\s+|$)")

Channel = tuple[str, str]  # recording and channel, in lower case as sclite compares them


def read_trn(path: Path) -> list[Row]:
    rows: dict[str, Row] = {}
    for number, line in _records(path):
        if not (match := _TRN_LINE.fullmatch(line)):
            raise UserError(f"{path}:{number}: a trn line is 'words (id)'")
        text, name = match[1], match[2].strip()
        if name in rows:
            raise UserError(f"{path}:{number}: id '{name}' repeats line {rows[name].line}")
        speaker = re.split("-" if "-" in name else "_", name)[0]
        rows[name] = Row({"id": name, "speaker": speaker, "text": text}, path, number)
    return list(rows.values())


def read_stm(path: Path) -> list[Row]:
    """Every segment, those that `is_ignored` included."""
    rows, seen = [], Counter[str]()
    for number, line in _records(path):
        fields = line.split(maxsplit=5)
        if len(fields) < 5:
            raise UserError(
                f"{path}:{number}: an STM line is 'recording channel speaker start end [<label>] "
                "words'"
            )
        recording, channel, speaker, start, end, text = [*fields, ""][:6]
        times = [_seconds(time, f"{path}:{number}") for time in (start, end)]
        if times[1] < times[0]:
            raise UserError(f"{path}:{number}: the segment ends at {end}, before its start {start}")
        name = f"{recording}_{channel}_{times[0]:.2f}_{times[1]:.2f}"
        seen[name] += 1
        label = _LABEL.match(text)
        cells = {
            "id": name if seen[name] == 1 else f"{name}_{seen[name]}",
            "recording": recording,
            "channel": channel,
            "speaker": speaker,
            "start": start,
            "end": end,
            "label": label[1] if label else "",
            "text": text[label.end() :] if label else text,
        }
        rows.append(Row(cells, path, number))
    return rows


def is_ignored(row: Row) -> bool:
    return row["text"].strip().lower() == IGNORED


def read_ctm(path: Path, segments: Sequence[Row]) -> list[Row]:
    """A hypothesis for each segment of the channels that the CTM has, by sclite's rule: in order
    of time, a segment takes words until one's midpoint reaches its end; the last takes the rest.
    Another channel's words make one row, which no segment pairs with."""
    segments_of = defaultdict(list)
    for segment in sorted(segments, key=lambda segment: float(segment["start"])):
        segments_of[segment["recording"].lower(), segment["channel"].lower()].append(segment)
    rows = []
    for channel, words in _timed_words(path).items():
        if channel not in segments_of:
            rows.append(Row({"id": " ".join(channel), "text": words[0][3]}, path, words[0][2]))
        words.sort(key=lambda word: word[0])
        taken = 0
        for segment in segments_of[channel]:
            is_last = segment is segments_of[channel][-1]
            end = math.inf if is_last else float(np.float32(segment["end"]))  # as sclite holds it
            first = taken
            while taken < len(words) and words[taken][1] < end:
                taken += 1
            text = " ".join(word[3] for word in words[first:taken])
            if not is_ignored(segment):
                line = words[min(first, len(words) - 1)][2]
                rows.append(Row({"id": segment["id"], "text": text}, path, line))
    return rows


def _timed_words(path: Path) -> dict[Channel, list[tuple[float, float, int, str]]]:
    """Each channel's words, as start, midpoint, line number and spelling."""
    words = defaultdict(list)
    for number, line in _records(path):
        fields, where = line.split(), f"{path}:{number}"
        if len(fields) < 5 or (len(fields) > 5 and not _is_confidence(fields[5])):
            raise UserError(
                f"{where}: a CTM line is 'recording channel start duration word [confidence]'"
            )
        recording, channel, start, duration, word = fields[:5]
        begin, length = _seconds(start, where), _seconds(duration, where)
        words[recording.lower(), channel.lower()].append((begin, begin + length / 2, number, word))
    return words


def _records(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if line and not line.startswith(";;"):
            yield number, line


def _is_confidence(field: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?|na", field, re.I) is not None


def _seconds(field: str, where: str) -> float:
    try:
        if 0 <= (seconds := float(field)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise UserError(f"{where}: '{field}' is not a time in seconds, such as 12.34")
