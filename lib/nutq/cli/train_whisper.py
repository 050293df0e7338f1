"""Fine-tune the checkpoint `whisper.model` to write marks, or save it as it is.

Run again after an interruption, it resumes. Under torchrun, processes share each step's batches."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from nutq.cli.options import add_settings_arguments, settings_from
from nutq.errors import UserError
from nutq.progress import notify
from nutq.tables import markdown_table

if TYPE_CHECKING:
    from nutq.acoustic.examples import Example
    from nutq.acoustic.seq2seq.model import Seq2SeqModel


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the output of prepare-data")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    settings = settings_from(args)
    whisper = settings.whisper
    if not whisper.model:
        raise UserError("name a checkpoint, as in --set whisper.model=openai/whisper-base")
    if args.out.resolve() == Path(whisper.model).resolve():
        raise UserError(f"{args.out} is whisper.model itself; choose another folder for the output")
    if whisper.fine_tune and not (args.data / "train").is_dir():
        raise UserError(f"{args.data} is not the output of prepare-data")

    from nutq.acoustic.seq2seq.pretrained import start_model
    from nutq.acoustic.seq2seq.task import Seq2SeqTask
    from nutq.training.loop import train
    from nutq.training.processes import RANK

    model, report = start_model(whisper), "Whisper is the published one, as it is.\n"
    if whisper.fine_tune:
        examples, dev, report = _training_examples(args.data, model)
        model.freeze(whisper.frozen_encoder_layers, whisper.frozen_decoder_layers)
        task = Seq2SeqTask(model, examples, dev, whisper, settings.acoustic)
        train(task, whisper.training, args.out)
    elif RANK == 0:
        args.out.mkdir(parents=True, exist_ok=True)
        model.save(args.out)
    if RANK == 0:
        (args.out / "report.md").write_text(report, encoding="utf-8")


def _training_examples(data: Path, model: Seq2SeqModel) -> tuple[list[Example], list[Example], str]:
    """Those of train and of dev, and a report on what was set aside."""
    from nutq.acoustic.seq2seq.task import vowelled_examples
    from nutq.corpus.sets import read_rows

    rows = read_rows(data / "train")
    examples, set_aside = vowelled_examples(rows, model)
    report = f"Whisper learns from {len(examples)} of {len(rows)} utterances.\n"
    if set_aside:
        reasons = [{"Set": s, "Set aside": n, "Why": why} for (s, why), n in set_aside.items()]
        report += "\n" + markdown_table(reasons)
    notify(report)
    dev, dev_set_aside = vowelled_examples(read_rows(data / "dev"), model)
    dev = dev or vowelled_examples(read_rows(data / "held_out"), model)[0]
    if not examples or not dev:
        role, lost = ("dev", dev_set_aside) if examples else ("train", set_aside)
        causes = "; ".join(sorted({why for _, why in lost}))
        raise UserError(
            f"{role} has no utterance that Whisper can use: {causes}. "
            "Set whisper.fine_tune=false to take the checkpoint as it is"
        )
    return examples, dev, report
