"""Joins clips into one recording, with pauses, noise and tones between them.

OUT gets joined.flac, and clips.tsv with each clip's own file and its span in the recording.
Speakers take turns of one to five clips, in a seeded order.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.tables import read_table, write_table

LONGEST_TURN = 5


def pause(draw, seconds):
    return draw.normal(0, 3e-4, round(seconds * SAMPLE_RATE))


def noise(draw, seconds):
    """White, pink or brown."""
    spectrum = np.fft.rfft(draw.normal(size=round(seconds * SAMPLE_RATE)))
    sound = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** draw.choice([0, 0.5, 1]))
    return (sound - sound.mean()) / sound.std() * draw.uniform(0.01, 0.08)


def tones(draw, seconds):
    """A beep, or a tune of notes with overtones."""
    notes = draw.choice([1, 4, 8])
    time = np.arange(round(seconds / notes * SAMPLE_RATE)) / SAMPLE_RATE
    overtones = np.arange(1, 2 if notes == 1 else 5)[:, None]
    pitches = 220 * 2 ** (draw.integers(0, 24, notes) / 12)
    tune = [(np.sin(2 * np.pi * pitch * overtones * time) / overtones).sum(0) for pitch in pitches]
    return np.concatenate(tune) * draw.uniform(0.03, 0.15)


def gap(draw):
    if draw.random() < 0.6:
        return pause(draw, draw.uniform(0.3, 2.0))
    sound = (noise if draw.random() < 0.6 else tones)(draw, draw.uniform(1.0, 4.0))
    return np.concatenate([pause(draw, 0.3), sound, pause(draw, 0.3)])


def in_turns(rows, draw):
    by_speaker, turns = defaultdict(list), []
    for row in rows:
        by_speaker[row["speaker"]].append(row)
    for own in by_speaker.values():
        while own:
            size = draw.integers(1, LONGEST_TURN + 1)
            turns.append(own[:size])
            del own[:size]
    return [row for index in draw.permutation(len(turns)) for row in turns[index]]


def join(tables, out, seconds, seed):
    draw, clips = np.random.default_rng(seed), []
    out.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(out / "joined.flac", "w", SAMPLE_RATE, 1) as file:
        for row in in_turns([row for table in tables for row in read_table(table)], draw):
            file.write(gap(draw))
            if (start := file.frames / SAMPLE_RATE) >= seconds:
                break
            file.write(Clip.from_row(row).read().clip(-1, 1))
            clip = {name: row.get(name, "") for name in ("id", "speaker", "gender", "text")}
            clip |= {"set": f"{row.file.parent.name}/{row.file.stem}", "path": row.audio.resolve()}
            clips.append(clip | {"from": start, "to": file.frames / SAMPLE_RATE})
    write_table(out / "clips.tsv", clips)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=3600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    join(args.tables, args.out, args.seconds, args.seed)
