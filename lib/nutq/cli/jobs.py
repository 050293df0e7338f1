"""The options by which one of several jobs takes its share of the work."""

from argparse import ArgumentParser, Namespace
from typing import TypeVar

Item = TypeVar("Item")


def add_job_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--job", type=int, default=1, help="this job's number, from 1")
    parser.add_argument("--jobs", type=int, default=1, help="how many share the work")


def share_of(items: list[Item], args: Namespace) -> list[Item]:
    return items[args.job - 1 :: args.jobs]
