"""Text alone, beside text2tashkeel: errors, speed and memory of whole processes.

PYTHON is an interpreter that has text2tashkeel.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from recordings import measured

from nutq.score import score_diacritics
from nutq.tables import markdown_table, read_lines
from nutq.text import strip_marks

PEER = Path(__file__).parent / "peers/text_peer.py"
RATES = ("der.incl_wce", "wer.incl_wce", "der.excl_wce")


def commands(args, source, output):
    ours = [sys.executable, "-m", "nutq", "diacritize", "--model", args.model, source]
    yield "nutq", [*ours, "--output", output]
    yield "nutq, n-grams alone", [*ours, "--output", output, "--system=ngram"]
    if args.peer:
        yield "text2tashkeel", [args.peer, PEER, source, output]


def write_bare(path, lines):
    with open(path, "w", encoding="utf-8") as file:
        return sum(file.write(strip_marks(line) + "\n") for line in lines)


def growth(args, source, output):
    """On text that is new throughout, so that caches fill."""
    for lines in args.sizes if args.large else ():
        size = write_bare(source, islice(read_lines(args.large), lines))
        wall, _, peak = measured(next(commands(args, source, output))[1])
        yield {"Characters": f"{size:,}", "Seconds": f"{wall:.1f}", "Peak MB": f"{peak:.0f}"}


def side_by_side(args, source, output):
    write_bare(source, ["ذهب الولد إلى المدرسة"])
    starts = {name: min(measured(c)[0] for _ in "12") for name, c in commands(args, source, output)}
    for text in args.texts:
        size = write_bare(source, references := list(read_lines(text)))
        for name, command in commands(args, source, output):
            wall, cpu, peak = measured(command)
            rates = score_diacritics(references, list(read_lines(output))).pooled()
            yield {
                "Text": text.name,
                "System": name,
                **{key: f"{rates[key]:.2f}" for key in RATES},
                "Characters a second": f"{size / wall:,.0f}",
                "a CPU second": f"{size / cpu:,.0f}",
                "One line (s)": f"{starts[name]:.1f}",
                "Peak MB": f"{peak:.0f}",
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("texts", nargs="*", type=Path, help="vowelled")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--large", type=Path, help="a large text, for the growth of memory")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000], help="its lines")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for part in (growth, side_by_side):
            if rows := list(part(args, Path(scratch, "in.txt"), Path(scratch, "out.txt"))):
                print(markdown_table(rows), flush=True)


if __name__ == "__main__":
    main()
