"""Import corpus folders that hold any of `train`, `dev` and `test*`, each a table with the columns
id, path and text, or a Kaldi data directory. A lone table is all for training."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli import run_command
from nutq.cli.options import add_settings_arguments, settings_from
from nutq.corpus.folders import read_corpora
from nutq.corpus.importing import import_sets


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    sets = read_corpora(args.corpora, args.out)
    import_sets(sets, args.out, settings_from(args).data.skip_bad_rows)


if __name__ == "__main__":
    run_command("local/table.py", __doc__, add_arguments, run)
