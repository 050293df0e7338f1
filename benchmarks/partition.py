"""The partitioner's errors, speed and memory.

speakers  on a folder that joining.py made: NIST's rates, and md-eval's where sctk is installed
gender    on the clips of a table that have a gender, each by itself
nothing   the speech found in ten minutes each of silence, noise and tones, and in any given files
scale     time and peak memory on a joined recording, played once and ten times over
"""

import argparse
import re
import resource
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import joining
import numpy as np

from nutq.corpus.audio import SAMPLE_RATE, Clip, blocks_of
from nutq.partition import Partitioner, partition, speech_segments
from nutq.partition.detectors import FRAME, FRAME_RATE, levels_of
from nutq.tables import read_table


def speakers(folder):
    from scipy.optimize import linear_sum_assignment

    rows, turns = read_table(folder / "clips.tsv"), partition(folder / "joined.flac")
    reference = [(float(row["from"]), float(row["to"]), row["speaker"]) for row in rows]
    found = [(turn.start, turn.end, turn.speaker) for turn in turns]
    (spans, own), (turn_spans, given) = spans_and_speakers(reference), spans_and_speakers(found)
    ends = np.minimum(spans[:, 1:], turn_spans[:, 1])
    overlaps = (ends - np.maximum(spans[:, :1], turn_spans[:, 0])).clip(0)
    shared = own.T @ overlaps @ given
    pairs = linear_sum_assignment(shared, maximize=True)
    mapping = np.zeros_like(shared)
    mapping[pairs] = 1
    wrong = (overlaps * (1 - own @ mapping @ given.T)).sum(axis=1)
    lengths = spans[:, 1] - spans[:, 0]
    total, added = lengths.sum(), np.diff(turn_spans).sum() - shared.sum()
    print(f"{total:.0f} s of {len(shared)} speakers; {shared.shape[1]} found")
    print(f"confusion {wrong.sum() / total:.1%}")
    print(f"missed {1 - shared.sum() / total:.1%}, false alarm {added / total:.1%}")
    print(f"loud frames missed {loud_frames_missed(rows, turn_spans):.2%}")
    sets = np.array([row["set"] for row in rows])
    for name in np.unique(sets):
        print(f"  {name}: confusion {wrong[sets == name].sum() / lengths[sets == name].sum():.1%}")
    if shutil.which("sctk"):
        print("md-eval:", md_eval(reference, found))


def spans_and_speakers(turns):
    names, indices = np.unique([name for *_, name in turns], return_inverse=True)
    return np.array([turn[:2] for turn in turns]), np.eye(len(names))[indices]


def loud_frames_missed(rows, spans):
    """A clip's span includes its silences. These frames are within 20 dB of its loudest."""
    times = []
    for row in rows:
        samples = Clip.from_row(row).read()
        levels = levels_of(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME))
        loud = np.flatnonzero(levels > levels.max() - 20)
        times.extend(float(row["from"]) + (loud + 0.5) / FRAME_RATE)
    return np.mean(np.searchsorted(spans.ravel(), times) % 2 == 0)


def md_eval(reference, found):
    line = "SPEAKER joined 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
    with TemporaryDirectory() as folder:
        for name, turns in (("ref", reference), ("sys", found)):
            Path(folder, name).write_text("".join(line.format(a, b - a, s) for a, b, s in turns))
        command = ["sctk", "md-eval", "-r", "ref", "-s", "sys"]
        report = subprocess.check_output(command, cwd=folder, text=True)
    return " ".join(re.search(r"SPEAKER ERROR TIME.*", report)[0].split())


def gender(table):
    pairs = Counter()
    for row in read_table(table):
        if row.get("gender"):
            seconds = Counter()
            for turn in partition(Clip.from_row(row)):
                seconds[turn.gender] += turn.end - turn.start
            pairs[row["gender"], max(seconds, key=seconds.get, default="no speech")] += 1
    right = sum(count for (given, found), count in pairs.items() if given == found)
    print(f"{right} of {pairs.total()} right: {dict(pairs)}")


def nothing(*files):
    draw = np.random.default_rng(0)
    sounds = {
        "silence": [np.zeros(600 * SAMPLE_RATE)],
        "hiss": [joining.pause(draw, 600)],
        "noise": (joining.noise(draw, 10) for _ in range(60)),
        "tones": (joining.tones(draw, 3) for _ in range(200)),
        "gaps": (joining.gap(draw) for _ in range(310)),
    }
    for name, blocks in (sounds | {file.name: blocks_of(file) for file in files}).items():
        print(f"{name}: {sum(end - start for start, end, _ in speech_segments(blocks)):.1f} s")


def scale(folder):
    for times in (1, 10):
        with ProcessPoolExecutor(1) as fresh:
            print(fresh.submit(played, folder / "joined.flac", times).result())


def played(file, times):
    began, partitioner = time.process_time(), Partitioner()
    for piece in speech_segments(chain.from_iterable(blocks_of(file) for _ in range(times))):
        partitioner.add(piece)
    count = len({turn.speaker for turn in partitioner.turns()})
    speed = piece.end / (time.process_time() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{piece.end / 3600:.1f} h: {speed:.0f}x real time a core, {peak:.0f} MB, {count} speakers"
    )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (speakers, gender, nothing, scale)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", nargs="*", type=Path)
    args = parser.parse_args()
    measures[args.measure](*args.paths)
