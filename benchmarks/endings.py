"""Endings as written and as spoken, on synthetic speech in which they are said and dropped.

Each of the demo's sentences is said four times, with a pause after its middle word: with and
without the ending there, and with and without the last one. Needs espeak-ng.
"""

import argparse
import random
import runpy
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

import nutq
from nutq.diacritizer.endings import pausal
from nutq.tables import markdown_table, read_lines
from nutq.text import normalize, split_marks, strip_marks
from nutq.text.script import SUKUN

DEMO = runpy.run_path(Path(__file__).parents[1] / "egs/demo/synthesize.py")
PAUSE = np.zeros(8000)


def readings(name):
    draw = random.Random(0)
    for line in read_lines(DEMO["SENTENCES"] / f"{name}.txt"):
        written = normalize(line).split()
        middle = len(written) // 2
        for drops in product((False, True), repeat=2):
            spoken = list(written)
            for place, dropped in zip((middle - 1, -1), drops, strict=True):
                spoken[place] = pausal(written[place]) if dropped else written[place]
            voice = draw.choice(DEMO["VOICES"][name].split()), draw.randint(150, 190), 50
            halves = (" ".join(half) for half in (spoken[:middle], spoken[middle:]))
            sounds = [DEMO["speak"](half.replace("ة" + SUKUN, "ه"), *voice) for half in halves]
            yield written, spoken, middle, np.concatenate([sounds[0], PAUSE, sounds[1]])


def ending(form):
    letters, classes = split_marks(form)
    return classes[-2] if letters[-1] in "اى" else classes[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--set", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    model, outcomes = nutq.load(args.model), defaultdict(list)
    for written, spoken, middle, samples in readings(args.set):
        bare, heard = strip_marks(" ".join(written)), model.listen(samples.astype(np.float32))
        outputs = [model.diacritize(bare, heard, endings=e).split() for e in ("written", "spoken")]
        for place, words in enumerate(zip(written, spoken, *outputs, strict=True)):
            if pausal(words[0]) != words[0]:
                before_a_pause = place in (middle - 1, len(written) - 1)
                kind = "dropped" if words[0] != words[1] else "said"
                kind += ", before a pause" if before_a_pause else ", in the flow"
                text, sound, as_written, as_spoken = map(ending, words)
                outcomes[kind].append((as_written == text, as_spoken == sound))
    names = "Right as written (%)", "Right as spoken (%)"
    rows = [
        {"Ending": kind, "Words": len(own)}
        | {
            name: f"{100 * fmean(hits):.1f}"
            for name, hits in zip(names, zip(*own, strict=True), strict=True)
        }
        for kind, own in sorted(outcomes.items())
    ]
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
