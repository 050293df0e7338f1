"""Who speaks when: the turns of each recording's speakers. It needs no model.

The output is RTTM. The formats tsv and json also give each speaker's gender and bandwidth.
Times are in seconds of the file."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from nutq.cli.inference import Cells, add_audio_argument, audio_rows, write_results
from nutq.cli.options import add_settings_arguments, settings_from
from nutq.recognizer.formats import without_spaces
from nutq.tables import Row, write_table

_COLUMNS = ("id", "start", "end", "speaker", "gender", "bandwidth")


def add_arguments(parser: ArgumentParser) -> None:
    add_audio_argument(parser)
    parser.add_argument("--format", choices=("rttm", "tsv", "json"), default="rttm")
    parser.add_argument("--output", type=Path, metavar="FILE", help="instead of stdout")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.corpus.audio import Clip
    from nutq.partition import partition

    settings = settings_from(args).partition
    rows = audio_rows(args.inputs)

    def turns(row: Row) -> list[Cells]:
        clip = Clip.from_row(row)
        return [
            {"id": row["id"], **asdict(turn)}
            | {"start": round(clip.start + turn.start, 3), "end": round(clip.start + turn.end, 3)}
            for turn in partition(clip, settings)
        ]

    write = {"rttm": _write_rttm, "tsv": write_table, "json": _write_json}[args.format]
    write_results(rows, turns, _COLUMNS, args.output, write, map(Path, args.config))


def _write_rttm(stream: TextIO, turns: Sequence[Cells], _: Sequence[str]) -> None:
    for turn in turns:
        name, times = without_spaces(turn["id"]), (turn["start"], turn["end"] - turn["start"])
        line = "SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
        stream.write(line.format(name, *times, turn["speaker"]))


def _write_json(stream: TextIO, turns: Sequence[Cells], _: Sequence[str]) -> None:
    stream.write(json.dumps(turns, ensure_ascii=False, indent=1) + "\n")
