"""What adaptation wins, on a table's speech as it is and through a bad channel."""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import nutq
from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.score import score_asr
from nutq.settings.loader import load_settings
from nutq.tables import markdown_table, read_table

# Hz and dB: a small loudspeaker with two resonances. Training has no such channel.
CHANNEL = {0: -30, 300: -25, 600: 0, 1000: 15, 1600: -20, 2500: 15, 4000: -15, 8000: -30}


def through_channel(samples):
    hertz = np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE)
    gain = 10 ** (np.interp(hertz, list(CHANNEL), list(CHANNEL.values())) / 20)
    heard = np.fft.irfft(np.fft.rfft(samples) * gain, len(samples))
    return (heard * samples.std() / heard.std()).astype(np.float32)


def rates(recognizer, rows, speech, passes):
    """The lexical WER before adaptation, and after each pass."""
    own = defaultdict(list)
    for row, samples in zip(rows, speech, strict=True):
        own[row["speaker"]].append(samples)
    speakers, cells = {name: recognizer.speaker() for name in own}, {}
    for number in range(passes + 1):
        start = time.process_time()
        for name, speaker in speakers.items() if number else ():
            speaker.adapt(own[name] if number == 1 else [])
        if number:
            cells["CPU seconds a speaker and pass"] = (
                f"{(time.process_time() - start) / len(own):.0f}"
            )
        texts = [speakers[r["speaker"]].transcribe(s) for r, s in zip(rows, speech, strict=True)]
        rate = score_asr([row["text"] for row in rows], texts).pooled()["wer_lexical"]
        cells[f"Pass {number + 1}"] = f"{rate:.2f}"
    return dict(sorted(cells.items(), key=lambda cell: not cell[0].startswith("Pass")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("table", type=Path, help="with id, path, speaker and text")
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--set", action="append", default=[], metavar="adaptation.KEY=VALUE")
    args = parser.parse_args()
    recognizer, rows = nutq.load(args.model), read_table(args.table)
    settings = load_settings([], args.set).adaptation
    recognizer.model.tuning = replace(recognizer.model.tuning, adaptation=settings)
    clean = [Clip.from_row(row).read() for row in rows]
    conditions = {"as recorded": clean, "through the channel": list(map(through_channel, clean))}
    table = [
        {"Speech": name, **rates(recognizer, rows, speech, args.passes)}
        for name, speech in conditions.items()
    ]
    print(markdown_table(table))


if __name__ == "__main__":
    main()
