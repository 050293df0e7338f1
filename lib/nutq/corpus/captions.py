"""The transcript of one recording: a text file, or subtitles, whose times are not used."""

from __future__ import annotations

import html
import re
from itertools import groupby
from pathlib import Path

from nutq.errors import UserError
from nutq.tables import read_lines

TRANSCRIPT_SUFFIXES = (".txt", ".srt", ".vtt")
_TIMES = re.compile(r"\s*\d[\d:,.]*\s*-+>\s*\d")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_UNSAID = re.compile(r"\[[^][]*\]|[♪♫]|^\s*>>")  # as in [موسيقى] and [speaker1]
_TIMED_WORD = re.compile(r"<\d+:[\d:.]+>")


def transcript_beside(recording: Path) -> Path:
    found = [
        file
        for file in sorted(recording.parent.glob("*"))
        if file.stem == recording.stem and file.suffix.lower() in TRANSCRIPT_SUFFIXES
    ]
    if len(found) != 1:
        names = " or ".join(file.name for file in found)
        raise UserError(
            f"{recording}: give its transcript after it, such as {names or 'a .txt, .srt or .vtt'}"
        )
    return found[0]


def read_transcript(path: Path) -> str:
    lines = list(read_lines(path))
    if not any(map(_TIMES.match, lines)):
        if path.suffix.lower() in (".srt", ".vtt"):
            raise UserError(f"{path}: no cue has a line of times, like 00:01.000 --> 00:02.500")
        return "\n".join(lines)
    said, in_cue = [], False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if _TIMES.match(line):
            in_cue = True
        elif not line or (_TIMES.match(following) and line.strip().isdigit()):
            in_cue = False
        elif in_cue and (text := _UNSAID.sub("", html.unescape(_TAG.sub("", line))).strip()):
            said.append(text)
    if any(map(_TIMED_WORD.search, lines)):  # roll-up captions show each line again
        said = [line for line, _ in groupby(said)]
    return "\n".join(said)
