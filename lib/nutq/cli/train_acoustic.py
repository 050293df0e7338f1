"""Train the CTC acoustic model. Run again after an interruption, it resumes.

Under torchrun, the processes share each step's batches."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from nutq.cli.acoustic_training import (
    add_prior_arguments,
    text_prior,
    training_examples,
    write_beside_model,
)
from nutq.cli.options import add_settings_arguments, settings_from
from nutq.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the output of prepare-data")
    parser.add_argument("units", type=Path, help="the output of make-units")
    parser.add_argument("out", type=Path)
    add_prior_arguments(parser)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.examples import usable_examples
    from nutq.acoustic.model import AcousticModel
    from nutq.acoustic.pretrained import start_model
    from nutq.acoustic.task import CtcTask
    from nutq.corpus.sets import read_rows
    from nutq.lexicon.units import PublishedUnits, load_units
    from nutq.training.loop import train
    from nutq.training.processes import RANK
    from nutq.training.task import seed_everything

    settings = settings_from(args).acoustic
    units = load_units(args.units / "units.json")
    if not settings.fine_tune:
        if not isinstance(units, PublishedUnits):
            raise UserError("acoustic.fine_tune=false needs units.kind=published")
        if RANK == 0:
            args.out.mkdir(parents=True, exist_ok=True)
            start_model(settings, units).save(args.out)
        write_beside_model(args.out, units, "The acoustic model is the published one, as it is.\n")
        return

    rows, usable = read_rows(args.data / "train"), partial(usable_examples, units=units)
    examples, dev, report = training_examples(rows, args.data, usable)
    prior, teacher = text_prior(args, examples + dev, units, settings.prior), None
    if settings.teacher:
        if not AcousticModel.is_in(folder := Path(settings.teacher)):
            raise UserError(f"acoustic.teacher: {folder} is not the output of train-acoustic")
        if load_units(folder / "units.json").symbols != units.symbols:
            raise UserError(f"acoustic.teacher: {folder} has other units than this model")
        teacher = AcousticModel.load(folder)
    seed_everything(settings.training.seed)
    model = start_model(settings, units)
    model.encoder.freeze(settings.frozen_layers(len(model.encoder.blocks)))
    task = CtcTask(model, units, examples, dev, settings, prior, teacher)
    train(task, settings.training, args.out)
    write_beside_model(args.out, units, report)
