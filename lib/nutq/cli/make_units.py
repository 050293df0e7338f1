"""Choose the acoustic model's units, by the settings of [units], and write OUT/units.json."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="the output of prepare-data, or a table or text file of transcripts",
    )
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.lexicon.units import make_units
    from nutq.progress import notify
    from nutq.tables import read_table, read_utterances
    from nutq.text import normalize

    settings = settings_from(args)
    if args.data.is_dir():
        rows = read_table(args.data / "train" / "transcripts.tsv", ["text"])
    else:
        rows = read_utterances(args.data)
    words = (word for row in rows for word in normalize(row["text"]).split())
    units = make_units(words, settings.units, settings.acoustic.encoder)
    args.out.mkdir(parents=True, exist_ok=True)
    units.save(args.out / "units.json")
    notify(f"{len(units.symbols)} units: {units.name}")
