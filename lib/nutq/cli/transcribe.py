"""Speech to vowelled text.

The output is a TSV of id and text. The formats json and ctm also give each word's time, in
seconds of the file, and its confidence."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import nutq
from nutq.cli.inference import (
    MOST_THREADS,
    Cells,
    add_model_arguments,
    without_spaces,
    write_results,
)
from nutq.errors import UserError
from nutq.recognizer.systems import SYSTEMS, WHISPER_SYSTEMS
from nutq.tables import Row, is_table, read_table, write_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="audio files, folders of them, or tables with id and path",
    )
    add_model_arguments(parser)
    parser.add_argument("--system", choices=SYSTEMS["asr"], default="default")
    parser.add_argument(
        "--passes",
        type=int,
        choices=(1, 2),
        help="of the system adapted, which fits a transform to each speaker of a table",
    )
    parser.add_argument("--format", choices=("tsv", "json", "ctm"), default="tsv")
    parser.add_argument(
        "--grammar", type=Path, metavar="FILE", help="hear only these phrases, one on each line"
    )
    parser.add_argument(
        "--boost", type=Path, metavar="FILE", help="prefer these phrases, one on each line"
    )


def run(args: Namespace) -> None:
    import numpy as np

    from nutq.corpus.audio import Clip
    from nutq.recognizer.phrases import read_phrases
    from nutq.recognizer.speaker import adapted_speakers, speaker_of

    rows = _named([row for path in args.inputs for row in _rows(path)])
    files = {name: file for name in ("grammar", "boost") if (file := getattr(args, name))}
    phrases = {name: read_phrases(file) for name, file in files.items()}
    if args.passes and args.system != "adapted":
        raise UserError("--passes needs --system adapted")
    recognizer = nutq.load(args.model)
    # So that a fault of the options or the model is reported once, and not for every row.
    recognizer.transcribe(np.zeros(0), args.system, **phrases)
    if args.system == "adapted":
        speakers = adapted_speakers(recognizer, rows, args.passes or recognizer.adaptation_passes)
    elif len(rows) >= 2 * MOST_THREADS and args.system not in WHISPER_SYSTEMS:
        recognizer.use_a_core_a_thread(MOST_THREADS)

    def transcribed(row: Row) -> Sequence[Cells]:
        clip = Clip.from_row(row)
        if args.system == "adapted":
            transcript = recognizer.transcribe(
                speakers[speaker_of(row)].listen(clip), "default", **phrases
            )
        else:
            transcript = recognizer.transcribe(clip, args.system, **phrases)
        words = [
            {
                "text": word.text,
                "start": round(clip.start + word.start, 2),
                "end": round(clip.start + word.end, 2),
                "confidence": round(word.confidence, 3),
            }
            for word in transcript.words
        ]
        if args.format != "ctm":
            return [{"id": row["id"], "text": transcript, "words": words}]
        recording = clip.path.stem if row.get("start") or row.get("end") else row["id"]
        return [{"recording": without_spaces(recording), **word} for word in words]

    write = {"tsv": write_table, "json": _write_json, "ctm": _write_ctm}[args.format]
    write_results(rows, transcribed, ["id", "text"], args.output, write, files.values())


def _write_json(stream: TextIO, results: Sequence[Cells], _: Sequence[str]) -> None:
    stream.write(json.dumps(results, ensure_ascii=False, indent=1) + "\n")


def _write_ctm(stream: TextIO, words: Sequence[Cells], _: Sequence[str]) -> None:
    for word in words:
        line = "{recording} 1 {start:.2f} {duration:.2f} {text} {confidence:.3f}\n"
        stream.write(line.format(duration=word["end"] - word["start"], **word))


def _rows(path: Path) -> list[Row]:
    from nutq.corpus.audio import AUDIO_SUFFIXES

    if is_table(path):
        return read_table(path, ("id", "path"))
    files = [path]
    if path.is_dir():
        files = sorted(
            file
            for file in path.rglob("[!.]*")
            if file.suffix.lower() in AUDIO_SUFFIXES and file.is_file()
        )
        if not files:
            raise UserError(f"{path}: holds no {', '.join(AUDIO_SUFFIXES)} file")
    return [Row({"id": file.stem, "path": file.name}, file, line=0) for file in files]


def _named(rows: list[Row]) -> list[Row]:
    """A file's id is its name without the suffix, or its path if that would be ambiguous."""
    uses = Counter(row["id"] for row in rows)
    for row in rows:
        if not row.line and uses[row["id"]] > 1:
            row["id"] = str(row.file)
    return rows
