"""Shrink an n-gram model by entropy pruning, and write it as ARPA."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.lm_options import prepare_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="ARPA, or a folder of arrays")
    parser.add_argument("arpa", type=Path, metavar="ARPA")
    parser.add_argument(
        "--size", type=int, required=True, metavar="N", help="n-grams to keep beside the unigrams"
    )
    parser.add_argument("--order", type=int, metavar="N", help="drop all longer n-grams")


def run(args: Namespace) -> None:
    from nutq.errors import UserError
    from nutq.lm.arpa import load_model, write_arpa
    from nutq.lm.pruning import prune
    from nutq.progress import notify

    if args.size < 0 or (args.order is not None and args.order < 1):
        raise UserError("--size must be at least 0, and --order at least 1")
    prepare_output(args.arpa, [args.model])
    model = prune(load_model(args.model), args.size, args.order)
    write_arpa(model, args.arpa)
    notify(f"{model.counts} n-grams")
