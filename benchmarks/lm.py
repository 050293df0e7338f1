"""Speed, memory and quality of the language model tools, beside KenLM's and OpenGrm's.

usage: python benchmarks/lm.py

Reads classical.txt.xz and news.txt.xz from $NUTQ_DATA/text, and prints the table of
docs/language-models.md. The rows for lmplz (utils/build_lmplz.sh) and for OpenGrm's ngramshrink
need those programs on PATH.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from nutq.lm.arpa import read_arpa
from nutq.lm.mixing import with_vocabulary
from nutq.lm.model import LOG_10
from nutq.lm.perplexity import measure
from nutq.lm.pruning import prune
from nutq.lm.tokens import Encoder, verbatim
from nutq.tables import read_lines

TEXT = Path(os.environ.get("NUTQ_DATA", Path(__file__).parents[2] / "shared")).absolute() / "text"
NUTQ = [sys.executable, "-m", "nutq"]
LMPLZ = ["lmplz", "--order=4", "--memory=2G", "--temp_prefix=./"]
SIZES = (1_000_000, 3_000_000, 10_000_000)
DEV_SENTENCES = 5000

Row = tuple[str, str]


class Usage(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of CPU), {self.gigabytes:.1f} GB"


def run(*command: object) -> Usage:
    start = time.monotonic()
    with open("log", "w") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(Path("log").read_text())
    return Usage(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)


def normalization() -> Iterator[Row]:
    for name in ("classical", "news"):
        raw = TEXT / f"{name}.txt.xz"
        usage = run(*NUTQ, "normalize-text", raw, "--bare", "--output", f"{name}.txt")
        words = sum(len(line.split()) for line in read_lines(f"{name}.txt"))
        rate = f"{words / usage.cpu / 1000:.0f}k words a CPU second"
        yield f"`normalize-text` on {name}, {words / 1e6:.1f}M words", rate


def estimation() -> Iterator[Row]:
    Path("tiny.txt").write_text("نص صغير\n", encoding="utf-8")
    run(*NUTQ, "estimate-lm", "tiny.txt", "out.arpa")  # numba compiles once, and caches
    ours = run(*NUTQ, "estimate-lm", TEXT / "classical.txt.xz", "out.arpa")
    yield "`estimate-lm`, from classical.txt.xz to a 4-gram in ARPA", str(ours)
    if shutil.which("lmplz"):
        Path("out.arpa").unlink()
        theirs = run(*LMPLZ, "--text=classical.txt", "--arpa=out.arpa")
        yield "lmplz, from the same text already unpacked and normalized", str(theirs)
        ratios = f"{ours.wall / theirs.wall:.2f} ({ours.cpu / theirs.cpu:.2f} in CPU time)"
        yield "`estimate-lm`'s time over lmplz's", ratios


def growth() -> Iterator[Row]:
    for size in SIZES:
        words = 0
        with open(f"{size}.txt", "w", encoding="utf-8") as file:
            for line in (each for n in ("classical", "news") for each in read_lines(f"{n}.txt")):
                if words >= size:
                    break
                words += len(line.split())
                print(line, file=file)
        Path("out.arpa").unlink(missing_ok=True)
        arpa = "small.arpa" if size == SIZES[0] else "out.arpa"
        usage = run(*NUTQ, "estimate-lm", f"{size}.txt", arpa)
        cost = f"{usage.cpu / words * 1e6:.2f} CPU seconds a million words"
        yield f"`estimate-lm` on {words / 1e6:.0f}M words", cost


def quality() -> Iterator[Row]:
    ours = read_arpa("small.arpa")
    if shutil.which("lmplz"):
        run(*LMPLZ, f"--text={SIZES[0]}.txt", "--arpa=peer.arpa")
        theirs = with_vocabulary(read_arpa("peer.arpa"), ours.words)
        gap = np.abs(ours.arrays.log_prob - theirs.arrays.log_prob).max() / LOG_10
        yield "Largest difference from lmplz's log10 probabilities, 1M words", f"{gap:.1e}"
    if shutil.which("ngramshrink"):
        unseen = list(read_lines("classical.txt"))[-DEV_SENTENCES:]
        run("ngramread", "--ARPA", "small.arpa", "small.fst")
        for theta in (1e-6, 2e-7):
            run(
                "ngramshrink", "--method=relative_entropy", f"--theta={theta}", "small.fst", "p.fst"
            )
            run("ngramprint", "--ARPA", "p.fst", "peer.arpa")
            theirs = read_arpa("peer.arpa")
            size = sum(theirs.counts[1:])
            mine, peer = (
                measure(model, Encoder(verbatim, model.words).encode(unseen)).perplexity
                for model in (prune(ours, size), theirs)
            )
            label = f"Perplexity of that model pruned to {size:,} n-grams"
            yield label, f"{mine:.1f}, against OpenGrm's {peer:.1f} ({mine / peer - 1:+.1%})"


def main() -> None:
    if not TEXT.is_dir():
        sys.exit(f"no data in {TEXT}; set NUTQ_DATA")
    for program in ("lmplz", "ngramshrink"):
        if not shutil.which(program):
            print(f"{program} is not on PATH, so its rows are left out", file=sys.stderr)
    print("| Measure | Result |\n| --- | --- |")
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (normalization, estimation, growth, quality):
            for label, result in part():
                print(f"| {label} | {result} |", flush=True)


if __name__ == "__main__":
    main()
