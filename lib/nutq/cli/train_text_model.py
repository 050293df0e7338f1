"""Train the text-only diacritizer on the vowelled sources. Run again, it resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=Path, help="the output of prepare-text")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.progress import notify
    from nutq.text_model.model import TextModel
    from nutq.text_model.sentences import read_pool
    from nutq.text_model.task import MarkTask
    from nutq.training.loop import train
    from nutq.training.task import seed_everything

    settings = settings_from(args).text_model
    letters = settings.training.max_steps * settings.batch_letters
    pool = read_pool(args.text, settings.source_exponent, letters)
    if not pool.sources:
        args.out.mkdir(parents=True, exist_ok=True)
        notify("No source is vowelled, so there is no text model, and output will have no marks.")
        return
    seed_everything(settings.training.seed)
    model = TextModel(settings.width, settings.layers, settings.dropout)
    train(MarkTask(model, pool, settings.batch_letters), settings.training, args.out)
