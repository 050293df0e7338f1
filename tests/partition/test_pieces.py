import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from nutq.corpus.audio import Clip, blocks_of
from nutq.partition import speech_segments
from nutq.partition.detectors import FRAME, Silero
from nutq.settings.partition import PartitionSettings
from nutq.tables import read_table


def spans_of(samples, **settings):
    pieces = speech_segments(blocks_of(samples), PartitionSettings(**settings))
    return np.array([piece[:2] for piece in pieces])


@pytest.mark.parametrize(("detector", "gain"), [("silero", 1), ("silero", 0.01), ("energy", 1)])
def test_each_sentence_is_a_piece(said, joined, detector, gain):
    samples, spans = joined(said("m1", 6) + said("f1", 6), pause=1.5)
    margins = (spans_of(samples * gain, detector=detector) - spans) * [-1, 1]
    assert margins.min() > 0.05
    assert margins.max() < 0.6


def test_pieces_hold_their_samples_whatever_the_blocks(said, joined):
    samples, _ = joined(said("m1", 12), pause=0.8)
    borders = np.sort(np.random.default_rng(0).integers(0, len(samples), 30))
    pieces = list(speech_segments(np.split(samples, borders)))
    assert [list(piece[:2]) for piece in pieces] == spans_of(samples).tolist()
    for start, end, held in pieces:
        np.testing.assert_array_equal(held, samples[round(start * 16000) : round(end * 16000)])


def test_unbroken_speech_is_cut_at_its_pauses_and_none_is_lost(said, joined):
    samples, sentences = joined(said("m1", 29), pause=0.25)
    spans = spans_of(samples, longest_piece=10, pause=1)
    assert 1.5 < np.diff(spans).min() <= np.diff(spans).max() <= 10
    assert spans[0, 0] < sentences[0, 0] and spans[-1, 1] > sentences[-1, 1]
    for before, after in pairwise(spans):
        assert before[1] == after[0]
        assert not ((sentences[:, 0] + 0.05 < after[0]) & (after[0] < sentences[:, 1] - 0.1)).any()


def test_a_piece_is_given_before_the_stream_ends(said):
    blocks = iter([*said("m1", 1), *np.zeros((100, 16000), np.float32)])
    next(speech_segments(blocks))
    assert len(list(blocks)) > 80


@pytest.mark.parametrize("detector", ["silero", "energy"])
@pytest.mark.parametrize("length", [0, 1, 600, 20 * 16000])
@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_are_not_speech(detector, length, level):
    assert not len(spans_of(np.random.default_rng(0).normal(0, level, length), detector=detector))


def test_tunes_between_sentences_are_not_speech(said, joined):
    draw, time = np.random.default_rng(0), np.arange(6000) / 16000
    overtones, clips = np.arange(1, 5)[:, None], []
    for sentence in said("m1", 10):
        pitches = 220 * 2 ** (draw.integers(0, 24, 8) / 12)
        notes = [(np.sin(2 * np.pi * p * overtones * time) / overtones).sum(0) for p in pitches]
        clips += [sentence, 0.1 * np.concatenate(notes)]
    samples, spans = joined(clips, pause=0.5)
    np.testing.assert_allclose(spans_of(samples), spans[::2], atol=0.6)


def test_chanted_vowels_are_kept_to_their_end(shared):
    rows = read_table(shared / "speech/recitation/dev.tsv")
    for row in [row for row in rows if row["speaker"] == "ahmed_lahdan"][:15]:
        samples = Clip.from_row(row).read()
        kept = sum((piece.samples**2).sum() for piece in speech_segments([samples]))
        assert kept > 0.999 * (samples**2).sum()


def test_scores_are_those_of_sileros_own_code(said, tmp_path):
    samples = np.concatenate(said("f1", 3))
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    np.save(tmp_path / "in.npy", frames.ravel())
    oracle = """
import numpy, sys
from nutq.partition import partition
partition(samples := numpy.load(sys.argv[1] + "/in.npy"))
assert not {"torch", "silero_vad", "scipy"} & set(sys.modules)
from silero_vad import load_silero_vad
numpy.save(sys.argv[1] + "/out.npy", load_silero_vad(sequence=True).audio_forward(samples))
"""
    subprocess.run([sys.executable, "-c", oracle, tmp_path], check=True)
    detector = Silero()
    scores = np.concatenate([detector(frames[:70]), detector(frames[70:])])
    np.testing.assert_allclose(scores, np.load(tmp_path / "out.npy"), atol=1e-4)
