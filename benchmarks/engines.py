"""Whether the numba engine, the k2 engine and Kaldi find the same best paths at wide beams."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from peers.kaldi import Beams, Kaldi
from peers.remote import Remote
from peers.work import add_work_arguments, read_set

import nutq
from nutq.search.engines import K2Engine, NumbaEngine, choose_engine
from nutq.search.graph import Graph
from nutq.settings.search import SearchSettings, Weights

SAME_SCORE = 0.02  # k2 and Kaldi add in single precision


def best_paths(lattices, weights):
    paths = (lattice and lattice.best_path(weights) for lattice in lattices)
    return [(path.text, path.score) if path else (None, -np.inf) for path in paths]


def k2_paths(python, graph, posteriors, settings):
    file = Path(nutq.__file__).parent / "search/k2_engine.py"
    engine = (
        K2Engine(graph, lambda *arrays: Remote(python, file, "K2Search", *arrays, "cpu"))
        if python
        else choose_engine(graph, "k2")
    )
    # Not `decode`, which would hand an utterance that k2 failed on to the other engine.
    batches = (posteriors[first : first + 16] for first in range(0, len(posteriors), 16))
    lattices = (lattice for batch in batches for lattice in engine.search(batch, settings))
    return best_paths(lattices, settings.weights)


def kaldi_paths(programs, graph, posteriors, settings):
    beams = Beams(settings.beam, settings.lattice_beam, settings.max_active, 200)
    with TemporaryDirectory() as folder:
        kaldi = Kaldi(programs, folder, graph, settings.weights)
        kaldi.write_posteriors("speech", posteriors)
        kaldi.decode("speech", settings.weights, beams)
        found = kaldi.best_paths("speech", settings.weights)
    return [found.get(index, (None, -np.inf)) for index in range(len(posteriors))]


def report(name, ours, theirs):
    same = np.array([mine[0] == other[0] for mine, other in zip(ours, theirs, strict=True)])
    gaps = np.array([mine[1] - other[1] for mine, other in zip(ours, theirs, strict=True)])
    close = np.abs(gaps) <= SAME_SCORE
    counts = (same & close, ~same & close, gaps > SAME_SCORE, gaps < -SAME_SCORE)
    print(f"| {name} | {' | '.join(str(count.sum()) for count in counts)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_work_arguments(parser)
    parser.add_argument("--k2", type=Path, metavar="PYTHON", help="one that has k2 (default: this)")
    parser.add_argument("--beam", type=float, default=30.0)
    parser.add_argument("--max-active", type=int, default=20_000)
    args = parser.parse_args()
    graph, speech = Graph.load(args.work / "graph"), read_set(args.work, args.set, args.every)
    weights = Weights(pronunciation=Weights.lm)  # as all three searches weigh their graph
    settings = SearchSettings(args.beam, np.inf, args.max_active, lattice_beam=1.0, weights=weights)
    lattices = list(NumbaEngine(graph).decode(speech.posteriors, settings))

    print(f"{args.set}: {speech}\n")
    print("| Beside numba | Same words and score | A tie | Lower score | Higher score |")
    print("| --- " * 5 + "|")
    theirs = k2_paths(args.k2, graph, speech.posteriors, settings)
    report("k2", best_paths(lattices, settings.weights), theirs)
    if args.kaldi:
        paths = (lattice.best_path(settings.weights) for lattice in lattices)
        ours = [(path.arcs["word"].tolist(), path.score) for path in paths]
        report("Kaldi", ours, kaldi_paths(args.kaldi, graph, speech.posteriors, settings))


if __name__ == "__main__":
    main()
