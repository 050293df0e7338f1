"""Print a model's OOV rate and perplexity on texts with a sentence on each line.

`perplexity` is over known words and sentence ends; `perplexity_with_oov` also scores the unknown
words, as <unk>.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.lm_options import add_token_arguments, read_tokens, tokenizer_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="ARPA, or a folder of arrays")
    parser.add_argument("texts", type=Path, nargs="+", metavar="TEXT", help="- is stdin")
    add_token_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.lm.arpa import load_model
    from nutq.lm.perplexity import measure
    from nutq.lm.tokens import Encoder
    from nutq.tables import write_table

    model = load_model(args.model)
    encoder = Encoder(tokenizer_from(args), model.words)
    rows = []
    for path in args.texts:
        fit = measure(model, read_tokens(path, encoder))
        rows.append({"text": path} | {key: round(value, 3) for key, value in fit._asdict().items()})
    write_table(sys.stdout, rows)
