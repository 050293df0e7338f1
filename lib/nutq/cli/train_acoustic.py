"""Fine-tune a pretrained encoder with CTC. Run again after an interruption, it resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from
from nutq.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the output of prepare-data")
    parser.add_argument("units", type=Path, help="the output of make-units")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.pretrained import start_model
    from nutq.acoustic.targets import NOT_VOWELLED
    from nutq.acoustic.task import CtcTask, usable_examples
    from nutq.corpus.manifests import read_manifests
    from nutq.lexicon.units import load_units
    from nutq.progress import notify
    from nutq.tables import markdown_table
    from nutq.training.loop import seed_everything, train

    settings = settings_from(args).acoustic
    units = load_units(args.units / "units.json")
    utterances = read_manifests(args.data / "train")
    examples, set_aside = usable_examples(utterances, units)
    report = f"The acoustic model learns from {len(examples)} of {len(utterances)} utterances.\n"
    if set_aside:
        reasons = [{"Set": s, "Set aside": n, "Why": why} for (s, why), n in set_aside.items()]
        report += "\n" + markdown_table(reasons)
    notify(report)
    dev, dev_set_aside = usable_examples(read_manifests(args.data / "dev"), units)
    dev = dev or usable_examples(read_manifests(args.data / "held_out"), units)[0]
    if not examples or not dev:
        role, lost = ("dev", dev_set_aside) if examples else ("train", set_aside)
        causes = sorted({why for _, why in lost})
        hint = ". For bare transcripts, set units.kind=graphemes" * (NOT_VOWELLED in causes)
        raise UserError(f"{role} has no usable utterance: {'; '.join(causes)}{hint}")

    seed_everything(settings.training.seed)
    model = start_model(settings, len(units.symbols))
    train(CtcTask(model, units, examples, dev, settings), settings.training, args.out)
    units.save(args.out / "units.json")
    (args.out / "report.md").write_text(report, encoding="utf-8")
