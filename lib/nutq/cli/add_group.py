"""Put a model for one group of speakers into a model folder. Only what differs is copied.

`nutq transcribe` then uses it for that group: by a cluster's gender or bandwidth, by a table's
column of that name, or by --group."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.progress import notify


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="the model folder, which gains the group")
    parser.add_argument("group", metavar="FIELD=VALUE", help="or several, parted by commas")
    parser.add_argument("source", type=Path, help="the model folder of a run for that group")


def run(args: Namespace) -> None:
    from nutq.recognizer.groups import add_group

    folder = add_group(args.model, args.group, args.source)
    notify(f"{folder}: holds {', '.join(sorted(p.name for p in folder.iterdir())) or 'nothing'}")
