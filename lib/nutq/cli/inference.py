"""What `transcribe`, `diacritize` and `align` share: options, output, and bad rows."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from nutq.errors import UserError
from nutq.progress import notify, progress
from nutq.tables import Row, write_table

Cells = Mapping[str, Any]
MOST_THREADS = 8  # with more cores than this, the networks use them all for each row in turn


def add_model_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="a model folder")
    parser.add_argument("--output", type=Path, metavar="FILE", help="instead of stdout")


@contextmanager
def output_stream(output: Path | None, inputs: Iterable[Path]) -> Iterator[TextIO]:
    """A file appears only when it is whole, and never in the place of an input."""
    if output is None:
        yield sys.stdout
        return
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output}: the output would overwrite an input")
    if output.exists() and not output.is_file():  # such as /dev/null, which must not be replaced
        with open(output, "w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.resolve().parent, prefix=".nutq-") as folder:
        with open(Path(folder, "output"), "w", encoding="utf-8", newline="") as stream:
            yield stream
        Path(folder, "output").replace(output.resolve())


def write_results(
    rows: Sequence[Row],
    process: Callable[[Row], Iterable[Cells]],
    columns: Sequence[str],
    output: Path | None,
    write: Callable[[TextIO, Sequence[Cells], Sequence[str]], None] = write_table,
    also_read: Iterable[Path] = (),
) -> None:
    """A bad row is reported and left out; the rest are written, and then the command fails."""
    from nutq.search.threads import in_threads

    def attempt(row: Row) -> list[Cells] | None:
        try:
            return list(process(row))
        except UserError as error:
            named = not row.line or str(error).startswith(row.where)
            notify(str(error) if named else f"{row.where}: {error}")
            return None

    inputs = {row.file for row in rows} | {row.audio for row in rows if row.get("path")}
    with output_stream(output, inputs.union(also_read)) as stream:
        results = list(progress(in_threads(attempt, rows, MOST_THREADS), "working", len(rows)))
        write(stream, [cells for result in results for cells in result or ()], columns)
    if failures := results.count(None):
        raise UserError(f"{failures} of {len(rows)} failed, and are left out")


def without_spaces(name: str) -> str:
    """An id for the formats that part their fields by spaces."""
    return "_".join(name.split())
