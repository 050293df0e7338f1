"""Cut the rows that are too long to train on into segments whose text matches their audio.

OUT gets segments.tsv, left_out.tsv and report.md. Times count from the start of the row."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_input_arguments, add_settings_arguments, settings_from
from nutq.progress import notify, progress
from nutq.tables import markdown_table, write_table
from nutq.text import normalize


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("role", type=Path, help="train/ in the output of prepare-data")
    add_input_arguments(parser, acoustic="train-acoustic")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.examples import frames_of
    from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES, AcousticModel
    from nutq.acoustic.streaming import hear_in_blocks
    from nutq.corpus.audio import Clip
    from nutq.corpus.sets import read_sets
    from nutq.graphs.matching import match_transcript
    from nutq.lexicon.units import load_units
    from nutq.refine.long_rows import COLUMNS, SEGMENTS
    from nutq.refine.segments import training_segments

    model = AcousticModel.for_inference(args.acoustic, settings_from(args).inference.precision)
    units = load_units(args.acoustic / "units.json")
    segments, left_out, summary = [], [], []
    for name, rows in read_sets(args.role).items():
        long, own = [row for row in rows if frames_of(row) > MAX_FRAMES], []
        for row in progress(long, name):
            heard = hear_in_blocks(Clip.from_row(row), model.posteriors).log_probs
            match = match_transcript(normalize(row["text"]).split(), units, heard, FRAME_RATE)
            kept, rest = training_segments(row["text"], match)
            own += [{"set": name, "utterance": row["id"], **each.cells()} for each in kept]
            left_out += [{"set": name, "utterance": row["id"], **each.cells()} for each in rest]
        segments += own
        if long:
            summary.append(
                {
                    "Set": name,
                    "Long rows": len(long),
                    "Their seconds": round(sum(float(row["duration"]) for row in long)),
                    "Their words": sum(len(normalize(row["text"]).split()) for row in long),
                    "Segments": len(own),
                    "Seconds kept": round(sum(float(s["end"]) - float(s["start"]) for s in own)),
                    "Words kept": sum(len(normalize(each["text"]).split()) for each in own),
                }
            )
    write_table(args.out / SEGMENTS, segments, COLUMNS)
    write_table(args.out / "left_out.tsv", left_out, [*COLUMNS, "why"])
    report = markdown_table(summary) if summary else "No row is too long to train on.\n"
    (args.out / "report.md").write_text(report, encoding="utf-8")
    notify(report)
