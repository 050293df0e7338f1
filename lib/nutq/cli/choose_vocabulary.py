"""Choose the bare words that best cover dev and the held-out text, and write OUT/words.txt.

The words of any model in lm.arpa are candidates too.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=Path, metavar="TEXT", help="the output of prepare-text")
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.lm.arpa import load_model
    from nutq.lm.sources import DEV
    from nutq.lm.vocabulary import WORDS, choose_vocabulary, count_classes, model_classes
    from nutq.progress import notify

    settings = settings_from(args)
    others = [model_classes(load_model(Path(path))) for path in settings.lm.arpa]
    words = choose_vocabulary(args.text, settings.vocabulary, others)
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / WORDS).write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
    dev = count_classes(args.text / DEV)
    unknown = sum(dev[word] for word in dev.keys() - set(words))
    notify(f"{len(words)} words" + (f"; OOV on dev: {unknown / dev.total():.1%}" if dev else ""))
