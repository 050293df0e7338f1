"""Speed and lexical WER of the search in CPU time, for a work folder's dev sets.

A row for each --vary, which changes some of the search's settings; the weights are tuned anew.
"""

import argparse
import time
from itertools import chain
from pathlib import Path

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import PosteriorCache
from nutq.corpus.sets import read_sets
from nutq.lm.model import NgramModel
from nutq.recognizer.lattices import decode_rows
from nutq.recognizer.search_tuning import bare_words, consensus_words, tune_weights
from nutq.score.alignment import align
from nutq.search.engines import NumbaEngine
from nutq.search.graph import Graph
from nutq.search.rescoring import rescore_all
from nutq.settings.loader import load_settings
from nutq.tables import markdown_table


def measure(engine, lm, settings, sets, posteriors):
    began = time.process_time()
    lattices = {
        name: rescore_all(decode_rows(rows, posteriors, engine, settings), lm, settings)
        for name, rows in sets.items()
    }
    every = list(chain(*lattices.values()))
    consensus_words(every, settings.weights, 1.0)
    spent = time.process_time() - began

    said = {name: [bare_words(row["text"]) for row in rows] for name, rows in sets.items()}
    weights, cells = tune_weights(every, list(chain(*said.values())), settings.weights), {}
    for name, own in lattices.items():
        errors = align(said[name], consensus_words(own, weights, 1.0)[0]).errors().sum()
        cells[name] = f"{100 * errors / sum(map(len, said[name])):.2f}"
    frames = sum(len(posteriors[row].log_probs) for row in chain(*sets.values()))
    return cells | {"Times real time": f"{frames / FRAME_RATE / spent:,.0f}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="with data, dev_posteriors, graph and lm")
    parser.add_argument("--vary", action="append", default=[], metavar="KEY=VALUE[,KEY=VALUE]")
    args = parser.parse_args()
    engine, lm = (
        NumbaEngine(Graph.load(args.work / "graph")),
        NgramModel.load(args.work / "lm/full"),
    )
    dev = read_sets(args.work / "data/dev"), PosteriorCache(args.work / "dev_posteriors")
    measure(engine, lm, load_settings([], []).search, *dev)  # loads the code and the maps
    rows = []
    for changes in ["", *args.vary]:
        settings = load_settings([], [f"search.{one}" for one in changes.split(",") if one]).search
        rows.append({"Settings": changes or "default", **measure(engine, lm, settings, *dev)})
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
