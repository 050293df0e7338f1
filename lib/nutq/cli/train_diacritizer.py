"""Train the text+ASR diacritizer. Run again after an interruption, it resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the output of prepare-data")
    parser.add_argument("text", type=Path, help="the output of prepare-text")
    parser.add_argument("acoustic", type=Path, help="the output of train-acoustic")
    parser.add_argument("held_out_posteriors", type=Path, help="from compute-posteriors")
    parser.add_argument("dev_posteriors", type=Path, help="from compute-posteriors")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.diacritizer.training import recognized_sentences, train_text_asr
    from nutq.lexicon.units import load_units
    from nutq.progress import notify

    settings = settings_from(args).text_asr
    units = load_units(args.acoustic / "units.json")
    args.out.mkdir(parents=True, exist_ok=True)
    if not (units.writes_marks and units.reads_text):
        notify(f"No text+ASR model: {units.name} give no vowelled text by themselves.")
    elif held_out := recognized_sentences(args.data / "held_out", args.held_out_posteriors, units):
        dev = recognized_sentences(args.data / "dev", args.dev_posteriors, units)
        train_text_asr(args.text, held_out, dev, settings, args.out)
    else:
        notify("No text+ASR model: none of the held-out speech is vowelled.")
