"""Gather all that inference needs in one movable folder, and tune its weights on dev."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from

_MOST_DEV_UTTERANCES = 1000
_INPUTS = {
    "data": "prepare-data",
    "dev_posteriors": "compute-posteriors",
    "acoustic": "train-acoustic",
    "text_model": "train-text-model",
    "diacritizer": "train-diacritizer",
    "lexicon": "make-lexicon",
    "lm": "train-lm",
    "graph": "make-graph",
}


def add_arguments(parser: ArgumentParser) -> None:
    for name, command in _INPUTS.items():
        parser.add_argument(name, type=Path, help=f"the output of {command}")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.posteriors import PosteriorCache
    from nutq.corpus.sets import read_rows
    from nutq.recognizer.folder import Tuning, assemble, write_tuning
    from nutq.recognizer.recognizer import Recognizer
    from nutq.recognizer.tuning import tune

    networks = {
        "acoustic": args.acoustic,
        "text_model": args.text_model,
        "text_asr": args.diacritizer,
    }
    assemble(args.out, networks, args.lexicon, args.lm, args.graph)
    write_tuning(args.out, Tuning(settings_from(args).search))
    rows, cache = read_rows(args.data / "dev"), PosteriorCache(args.dev_posteriors)
    dev = [
        (row["text"], cache[row]) for row in rows[:: math.ceil(len(rows) / _MOST_DEV_UTTERANCES)]
    ]
    write_tuning(args.out, tune(Recognizer(args.out), dev))
