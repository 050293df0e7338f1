"""Time and memory of `nutq score` as a whole process, beside jiwer. Prints docs/scoring.md's table.

The recognition input is the start of text/classical.txt.xz, with seeded errors put in.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from itertools import chain, islice
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from nutq.score.asr import spoken
from nutq.tables import markdown_table, read_lines
from nutq.text import MARKS, is_arabic, join_marks, split_marks

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("NUTQ_DATA", ROOT.parent / "shared"))
CORPUS_WORDS, UTTERANCE_WORDS = 1_000_000, 20_000

# The files are already normalized, so jiwer has only to drop the marks for the lexical rates.
JIWER = """
import re, sys, jiwer
surface = [open(name, encoding="utf-8").read() for name in sys.argv[1:]]
for texts in (surface, [re.sub("[\\u064b-\\u0652]", "", text) for text in surface]):
    lines = [text.splitlines() for text in texts]
    print(100 * jiwer.wer(*lines), 100 * jiwer.cer(*lines))
"""


def misheard(word: str, rng: random.Random) -> str:
    """About one word in five is wrong: half of those in a mark, the rest in letters."""
    draw = rng.random()
    if draw > 0.2 or not is_arabic(word):
        return word
    letters, marks = map(list, split_marks(word))
    place = rng.randrange(len(letters))
    if draw > 0.1:
        marks[place] = rng.randrange(len(MARKS))
    elif draw > 0.03:
        letters[place] = rng.choice("بتدسصطقكمنه")
    else:
        return rng.choice(["", f"{word} {word}"])
    return join_marks("".join(letters), marks)


def write_inputs(folder: Path) -> None:
    rng, pairs, count = random.Random(0), [], 0
    lines = filter(None, map(spoken, read_lines(DATA / "text/classical.txt.xz")))
    while count < CORPUS_WORDS:
        words = next(lines).split()
        pairs.append((words, " ".join(misheard(word, rng) for word in words).split()))
        count += len(words)
    for name, side in zip(("ref", "hyp"), zip(*pairs, strict=True), strict=True):
        corpus = "".join(" ".join(words) + "\n" for words in side)
        (folder / f"{name}.txt").write_text(corpus, encoding="utf-8")
        utterance = " ".join(islice(chain(*side), UTTERANCE_WORDS))
        (folder / f"long_{name}.txt").write_text(utterance, encoding="utf-8")


def measure(task: str, arguments: list[str | Path], runs: int) -> dict[str, str]:
    figures = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {task}")
        wall = time.perf_counter() - start
        figures.append((wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    wall, cpu, memory = map(statistics.median, zip(*figures, strict=True))
    return {
        "Whole process": task,
        "Time (s)": f"{wall:.2f}",
        "CPU (s)": f"{cpu:.2f}",
        "Peak memory (MB)": f"{memory:.0f}",
    }


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        writer = Process(target=write_inputs, args=[folder])  # children inherit our peak memory
        writer.start()
        writer.join()
        corpus = [folder / "ref.txt", folder / "hyp.txt"]
        utterance = [folder / "long_ref.txt", folder / "long_hyp.txt"]
        shakkelha = [DATA / "text/tashkeela_test.txt", DATA / "scoring/shakkelha.txt"]
        score = ["-m", "nutq", "score"]
        rows = [
            measure("nutq --help", ["-m", "nutq", "--help"], 5),
            measure("nutq score diacritics, Shakkelha", [*score, "diacritics", *shakkelha], 5),
            measure("nutq score asr, 1M words", [*score, "asr", *corpus], 1),
            measure("jiwer's four rates, the same words", ["-c", JIWER, *corpus], 1),
            measure("nutq score asr, one 20,000-word utterance", [*score, "asr", *utterance], 5),
        ]
    print(markdown_table(rows), end="")


if __name__ == "__main__":
    main()
