"""Turn raw text into spoken, normalized sentences, one a line, by the settings of [text].

Markup, tables and lists are dropped; numbers, units, abbreviations, acronyms and addresses become
words; and unless the text is fully vowelled, its common slips are mended. Marks are kept.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.lm_options import prepare_output
from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "text",
        type=Path,
        metavar="TEXT",
        help="a text, perhaps compressed (- is stdin), or a table with a text column",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="instead of stdout")
    parser.add_argument("--bare", action="store_true", help="remove the marks")
    parser.add_argument("--nj", type=int, default=1, metavar="N", help="number of processes")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from collections import Counter
    from contextlib import nullcontext
    from tempfile import TemporaryDirectory

    from nutq.lm.prepare.cleaning import clean, mend, raw_lines, source_name
    from nutq.progress import notify
    from nutq.text import strip_marks

    settings, name = settings_from(args).text, source_name(args.text)
    if args.output:
        prepare_output(args.output, [args.text])
    with TemporaryDirectory() as scratch:
        text = clean(raw_lines(args.text), Path(scratch, name), settings.drop_lists, args.nj)
        vowelling = settings.vowelling.get(name) or text.infer_vowelling()
        if settings.mend and vowelling != "full":
            mend([text], Counter(), args.nj)
        output = args.output.open("w", encoding="utf-8") if args.output else nullcontext(sys.stdout)
        with output as file:
            file.writelines(f"{strip_marks(said) if args.bare else said}\n" for said, _ in text)
    tallies = "".join(f"; {what}: {tally}" for what, tally in text.tallies().items())
    notify(f"{text.sentences} sentences; vowelling: {vowelling}{tallies}")
