"""Prints one setting for a shell script: `setting` in utils/step.sh."""

import json
from argparse import ArgumentParser

from nutq.pipeline.entry import run_main
from nutq.pipeline.stamp import select_settings
from nutq.settings.loader import load_settings


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("key")
    for name in ("--config", "--set"):
        parser.add_argument(name, action="append", default=[])
    args = parser.parse_args()
    for value in select_settings(load_settings(args.config, args.set), [args.key]).values():
        for item in value if isinstance(value, list) else [value]:
            print(item if isinstance(item, str) else json.dumps(item))
    return 0


if __name__ == "__main__":
    run_main(main)
