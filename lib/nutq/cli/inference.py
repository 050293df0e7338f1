"""What `transcribe`, `diacritize` and `align` share: options, output, and bad rows."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from nutq.errors import UserError
from nutq.progress import notify, progress
from nutq.tables import Row, write_table

Cells = Mapping[str, object]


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
) -> None:
    """A bad row is reported and left out; the rest are written, and then the command fails."""
    inputs = {row.file for row in rows} | {row.audio for row in rows if row.get("path")}
    results: list[Cells] = []
    failures = 0
    with output_stream(output, inputs) as stream:
        for row in progress(rows, "working"):
            try:
                results += process(row)
            except UserError as error:
                named = not row.line or str(error).startswith(row.where)
                notify(str(error) if named else f"{row.where}: {error}")
                failures += 1
        write_table(stream, results, columns)
    if failures:
        raise UserError(f"{failures} of {len(rows)} failed, and are left out")
