"""Speed, lattice size and error rates of the search, on saved posteriors and one core."""

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from nutq.cli.options import add_settings_arguments, settings_from
from nutq.graphs.vowelling import GivenWord, align_words
from nutq.lexicon.units import load_units
from nutq.lm.arpa import load_model
from nutq.score import score_asr
from nutq.search.decoder import decode
from nutq.search.graph import Graph
from nutq.search.lattice import Lattice
from nutq.search.rescoring import rescore
from nutq.tables import read_table
from nutq.text import MARKS, is_arabic, normalize, strip_marks

FRAMES_PER_SECOND = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="the output of make-graph")
    parser.add_argument("lm", type=Path, help="the rescoring model, as arrays or ARPA")
    parser.add_argument("units", type=Path, help="units.json")
    parser.add_argument("posteriors", type=Path, help="an .npz of log probabilities by id")
    parser.add_argument("references", type=Path, help="a table with id and text")
    add_settings_arguments(parser)
    args = parser.parse_args()
    settings = settings_from(args).search
    graph, lm, units = Graph.load(args.graph), load_model(args.lm), load_units(args.units)
    rows = read_table(args.references)
    with np.load(args.posteriors) as saved:
        posteriors = [saved[row["id"]].astype(np.float32) for row in rows]
    seconds = sum(map(len, posteriors)) / FRAMES_PER_SECOND
    print(f"{len(rows)} utterances, {seconds:.0f} s")

    def timed(name: str, work: Callable[..., Any], *inputs: Iterable[Any]) -> list[Any]:
        next(map(work, *inputs))  # loads the compiled code
        began = time.process_time()
        results = list(map(work, *inputs))
        spent = time.process_time() - began
        print(f"{name:14}{spent:7.3f} CPU s {seconds / spent:9.0f}x real time")
        return results

    def report(lattices: list[Lattice]) -> None:
        paths = timed("  best path", lambda lattice: lattice.best_path(settings.weights), lattices)
        texts = [path.text for path in paths]
        rates = score_asr([row["text"] for row in rows], texts).pooled()
        density = sum(len(lattice.arcs) for lattice in lattices) / seconds
        print(
            f"  {density:.0f} arcs a second, lexical WER {rates['wer_lexical']:.2f}, "
            f"surface CER {rates['cer_surface'] or np.nan:.2f}"
        )

    first = timed("first pass", lambda frames: decode(graph, frames, settings), posteriors)
    report(first)
    report(timed("rescoring", lambda lattice: rescore(lattice, lm, settings), first))
    given = [list(map(unmarked, strip_marks(normalize(row["text"])).split())) for row in rows]
    timed("letters given", align_words, given, [units] * len(rows), posteriors)


def unmarked(word: str) -> GivenWord:
    return GivenWord(word, np.zeros((len(word), len(MARKS))) if is_arabic(word) else None)


if __name__ == "__main__":
    main()
