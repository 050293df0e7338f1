"""Import corpus folders that hold any of `train`, `dev` and `test*`, each a table with the columns
id, path and text, or a Kaldi data directory."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli import run_command
from nutq.cli.options import add_settings_arguments, settings_from
from nutq.corpus.importing import import_sets
from nutq.corpus.kaldi import read_kaldi_directory
from nutq.errors import UserError
from nutq.progress import notify
from nutq.tables import Row, is_table, read_table

SET_NAME = re.compile(r"train|dev|test.*")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    sets: dict[str, list[Row]] = {}
    for corpus in args.corpora:
        for name, source in find_sets(corpus):
            if name in sets:
                raise UserError(f"{source}: there is already a set named {name}; rename one")
            if source.is_dir():
                sets[name] = read_kaldi_directory(source, args.out / name / "audio")
            else:
                sets[name] = read_table(source, ("id", "path", "text"))
            if not sets[name]:
                raise UserError(f"{source}: no rows")
    import_sets(sets, args.out, settings_from(args).data.skip_bad_rows)


def find_sets(corpus: Path) -> list[tuple[str, Path]]:
    if not corpus.is_dir():
        raise UserError(f"{corpus}: not a folder")
    sets = []
    name = Path(os.path.abspath(corpus)).name  # a link's own name, not its target's
    for source in sorted(corpus.glob("[!.]*")):
        if is_table(source) or (source / "wav.scp").exists():
            table = source.name.lower().split(".")[0]
            if SET_NAME.fullmatch(table):
                sets.append((f"{name}/{table}", source))
            else:
                notify(f"{source}: not used, as it is not named train, dev or test*")
    if not sets:
        raise UserError(
            f"{corpus}: no train, dev or test* table (.tsv, .csv, .json, .jsonl) "
            "or Kaldi data directory"
        )
    return sets


if __name__ == "__main__":
    run_command("local/table.py", __doc__, add_arguments, run)
