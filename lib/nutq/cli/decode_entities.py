"""Run a model's entity systems on the annotated test sets, into OUT/<set>/entities.<system>.tsv."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.inference import MOST_THREADS
from nutq.cli.options import add_input_arguments
from nutq.progress import progress
from nutq.tables import Row, write_table
from nutq.tables.tagged import COLUMN, cells_of


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(
        parser,
        data="prepare-data",
        test_posteriors="compute-posteriors",
        test_lattices="make-lattices",
        model="export-model",
    )
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    from nutq.acoustic.posteriors import PosteriorCache
    from nutq.corpus.audio import Clip
    from nutq.corpus.sets import read_sets
    from nutq.recognizer.entities import EntityFinder
    from nutq.recognizer.lattices import LatticeCache
    from nutq.recognizer.recognizer import Recognizer
    from nutq.search.threads import in_threads

    finder = EntityFinder(recognizer := Recognizer(args.model))
    default = finder.resolved("default")
    posteriors, lattices = PosteriorCache(args.test_posteriors), LatticeCache(args.test_lattices)

    def outputs(row: Row) -> dict[str, dict[str, str]]:
        transcript = recognizer.read_lattice(lattices[row], heard := posteriors[row])
        found = finder.find_in_utterance(
            Clip.from_row(row).read(), finder.systems, heard, transcript
        )
        cells = ({"id": row["id"], **cells_of(one.tagged)} for one in found)
        return dict(zip(finder.systems, cells, strict=True))

    for name, rows in read_sets(args.data / "test").items():
        if COLUMN in rows[0]:
            done = list(progress(in_threads(outputs, rows, MOST_THREADS), name, len(rows)))
            for system in ("default", *finder.systems):
                own = (one[default if system == "default" else system] for one in done)
                write_table(args.out / name / f"entities.{system}.tsv", own)
