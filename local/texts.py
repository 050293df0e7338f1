"""Make a data folder of vowelled text without speech. A file's name gives its role: it holds
`train`, `dev` or `val`, or `test`. A folder's other files are passed over.

Without a train file, dev is the only sample of how the corpus is vowelled, so most of it is
trained on, and a tenth is kept for validation."""

import filecmp
import random
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from nutq.cli import run_command
from nutq.errors import UserError
from nutq.lm.prepare.cleaning import raw_lines, source_name
from nutq.progress import notify
from nutq.tables import write_table
from nutq.text import infer_vowelling, normalize, split_clauses

ROLE = re.compile(r"(?<![a-z])(train|dev|val|test)(?:ing|id|idation|set)?(?![a-z])", re.IGNORECASE)
COLUMNS = ("set", "id", "vowelling", "text")
VALIDATION_SHARE = 0.1

Rows = list[dict[str, str]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="*", type=Path, metavar="CORPUS", help="a folder or file")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--text", action="append", default=[], type=Path, help="to be trained on")


def run(args: Namespace) -> None:
    roles: dict[str, Rows] = {"train": [], "held_out": [], "dev": [], "test": []}
    files: dict[str, Path] = {}
    for role, file in (found for corpus in args.corpora for found in files_of(corpus)):
        name = f"{source_name(file.absolute().parent)}/{source_name(file)}"
        if files.setdefault(name, file) is not file:
            raise UserError(f"{file} and {files[name]} would both be called {name}; rename one")
        roles[role] += (rows := read_rows(name, file))
        if role == "test":
            if any(filecmp.cmp(file, text, shallow=False) for text in args.text):
                raise UserError(f"{file}: is a test file, so it cannot be given as --text too")
            write_table(args.out / "test" / "tables" / f"{name}.tsv", rows, COLUMNS[1:])
    if (dev := roles["dev"]) and not roles["train"]:
        random.Random(0).shuffle(dev)
        kept = max(1, round(VALIDATION_SHARE * len(dev)))
        roles["dev"], roles["train"] = dev[:kept], dev[kept:]
        notify(f"There is no train file, so {len(dev) - kept} lines of dev are trained on")
    for role, rows in roles.items():
        kept_rows = rows if role == "test" else in_clauses(rows)
        write_table(args.out / role / "transcripts.tsv", kept_rows, COLUMNS)


def files_of(corpus: Path) -> list[tuple[str, Path]]:
    files = sorted(corpus.glob("[!.]*")) if corpus.is_dir() else [corpus]
    found = []
    for file in filter(Path.is_file, files):
        roles = {role.lower().replace("val", "dev") for role in ROLE.findall(file.name)}
        if len(roles) > 1:
            raise UserError(f"{file}: its name says {' and '.join(sorted(roles))}; rename it")
        found += [(role, file) for role in roles]
    if not found:
        raise UserError(f"{corpus}: no file has train, dev or test in its name; others are --text")
    return found


def read_rows(name: str, file: Path) -> Rows:
    lines = {str(number): line for number, line in enumerate(raw_lines(file), 1) if line.strip()}
    if (vowelling := infer_vowelling(map(normalize, lines.values()))) == "none":
        raise UserError(f"{file}: is not vowelled")
    return [{"set": name, "id": n, "vowelling": vowelling, "text": t} for n, t in lines.items()]


def in_clauses(rows: Rows) -> Iterator[dict[str, str]]:
    """As the diacritizer will cut its input."""
    for row in rows:
        for number, clause in enumerate(split_clauses(row["text"]), 1):
            if normalize(clause):
                yield {**row, "id": f"{row['id']}.{number}", "text": clause.strip()}


if __name__ == "__main__":
    run_command("local/texts.py", __doc__, add_arguments, run)
