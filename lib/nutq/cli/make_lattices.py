"""Decode one role's posteriors, and keep the first-pass lattices in OUT/<set>.npz."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("role", type=Path, help="held_out, dev or test in prepare-data's output")
    parser.add_argument("posteriors", type=Path, help="the output of compute-posteriors")
    parser.add_argument("graph", type=Path, help="the output of make-graph")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.posteriors import PosteriorCache
    from nutq.corpus.sets import read_sets
    from nutq.recognizer.lattices import decode_rows, lattice_file
    from nutq.search.engines import choose_engine
    from nutq.search.graph import Graph
    from nutq.search.lattice_files import save_lattices

    settings = settings_from(args).search
    posteriors, graph = PosteriorCache(args.posteriors), Graph.load(args.graph)
    engine = choose_engine(graph, settings.engine)
    for name, rows in read_sets(args.role).items():
        lattices = decode_rows(rows, posteriors, engine, settings)
        by_id = dict(zip((row["id"] for row in rows), lattices, strict=True))
        save_lattices(lattice_file(args.out, name), by_id)
