import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr
import torch

import nutq
from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.errors import UserError
from nutq.partition import Turn, speech_segments
from nutq.recognizer import passes, recordings, speaker
from nutq.recognizer.recognizer import Recognizer
from nutq.recognizer.recordings import Recording, Said, joined
from nutq.recognizer.request import requested
from nutq.recognizer.transcript import RecognizedWord, Transcript
from nutq.text import strip_marks


@pytest.fixture(scope="module")
def model(model_folder):
    return nutq.load(model_folder)


def test_a_short_clip_is_heard_whole_as_from_its_posteriors(model, clip):
    text = model.transcribe(clip)
    assert text == model.transcribe(model.listen(clip)) != ""
    assert text.duration == len(Clip(clip).read()) / SAMPLE_RATE
    assert {word.speaker for word in text.words} == {None}
    labelled = model.transcribe(clip, speakers=True)
    assert labelled == text
    assert labelled.segments[0].speaker == "speaker1"
    assert model.transcribe(clip, marks=False) == strip_marks(text) != text


@pytest.mark.parametrize("seconds", [0, 3, 40])
@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_give_no_words_even_with_a_model_that_babbles(model, seconds, level):
    sound = np.random.default_rng(0).normal(0, level, seconds * SAMPLE_RATE)
    assert seconds == 0 or model.recognize(sound[: 3 * SAMPLE_RATE])
    for options in ({}, {"passes": 3}):
        text = model.transcribe(sound, **options)
        assert (text, text.segments, text.duration) == ("", (), seconds)


def test_a_recording_has_the_words_of_its_pieces_at_their_times(model, talk):
    file, spans = talk
    threads, text = torch.get_num_threads(), model.transcribe(file)
    assert torch.get_num_threads() == threads
    pieces = speech_segments(Clip(file).blocks())
    assert text.split() == [word for p in pieces for word in model.recognize(p.samples).split()]
    own = [[a - 0.3 <= w.start <= w.end <= b + 0.3 for a, b in spans] for w in text.words]
    assert np.any(own, 0).all() and np.any(own, 1).all()
    assert text.duration == spans[-1][1]
    assert all(word.speaker for word in text.words)
    assert model.transcribe(Clip(file).read()).words == text.words


def test_memory_does_not_grow_with_the_recording(model, talk, monkeypatch):
    samples, peaks = Clip(talk[0]).read(), []
    monkeypatch.setattr(Recognizer, "recognize", lambda *_: Transcript([]))
    for repeats in (2, 10):
        blocks = (block.copy() for _ in range(repeats) for block in np.array_split(samples, 9))
        monkeypatch.setattr(recordings, "blocks_of", lambda _, blocks=blocks: blocks)
        tracemalloc.start()
        model.transcribe(talk[0], speakers=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2 * samples.nbytes


def test_a_word_goes_to_the_turn_that_has_most_of_it():
    turns = [Turn(10, 12, "a", "male", "wide"), Turn(12, 15, "b", "female", "narrow")]
    spans = [(-0.5, -0.2), (1, 2.4), (2.4, 3), (5.5, 6)]
    said = Said(10, Transcript([RecognizedWord("x", *span, 1.0) for span in spans]))
    segments = joined([said], turns, 20).segments
    assert [(s.start, s.end, s.speaker, s.gender, s.bandwidth) for s in segments] == [
        (9.5, 12.4, "a", "male", "wide"),
        (12.4, 16, "b", "female", "narrow"),
    ]


def test_quiet_is_left_out_of_a_words_time():
    samples = np.random.default_rng(0).normal(0, 1e-4, 2 * SAMPLE_RATE)
    samples[8000:24000] *= 1000
    words = [RecognizedWord("a", 0, 1, 1.0), RecognizedWord("b", 1, 2, 1.0)]
    assert [w[1:3] for w in Transcript(words).tightened(samples).words] == [(0.5, 1), (1, 1.5)]


def test_later_passes_adapt_only_to_clusters_with_enough_speech(model, talk, monkeypatch):
    file, spans = talk
    turns = [Turn(*span, "ab"[span == spans[-1]], "male", "wide") for span in spans]
    monkeypatch.setattr(passes.Partitioner, "turns", lambda _: turns)
    fit, steps = speaker.fit_transform, []
    monkeypatch.setattr(speaker, "fit_transform", lambda *a: (steps.append(a[-1].steps), fit(*a)))
    texts = list(passes.transcripts(model, Recording(file), requested(model, passes=3)))
    assert steps == [1, 1]  # of 4, for under a quarter of adaptation.seconds
    assert texts[0].words == model.transcribe(file).words
    large, small = ({tuple(w for w in t.words if w.speaker == s) for t in texts} for s in "ab")
    assert (len(large), len(small)) == (3, 1)
    assert model.transcribe(file, passes=3).words == texts[2].words


def test_a_speaker_learns_from_the_end_of_long_audio(talk):
    for size in (1, 70_000, 10**7):
        assert np.array_equal(speaker._ending(talk[0], size), Clip(talk[0]).read()[-size:])


def test_arrays_of_any_rate_layout_and_type_are_heard_as_their_file(model, clip, tmp_path):
    mono = soxr.resample(Clip(clip).read(), SAMPLE_RATE, 44100)
    soundfile.write(file := tmp_path / "a.wav", np.column_stack([mono, mono / 2]), 44100)
    floats, integers = (soundfile.read(file, dtype=kind)[0] for kind in ("float64", "int16"))
    for array in (floats, floats.T, integers, torch.tensor(floats.T)):
        np.testing.assert_allclose(nutq.mono_samples(array, 44100), Clip(file).read(), atol=1e-5)
    text = model.transcribe(integers.ravel(), rate=44100, channels=2)
    assert text == model.transcribe(file) != ""
    assert nutq.mono_samples(np.array([0, 128], np.uint8)).tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("audio", "options", "message"),
    [
        (np.zeros((99, 99)), {}, "shape"),
        (np.zeros(99), {"channels": 2}, "2 channels"),
        (np.zeros(99), {"rate": 44.1}, "hertz"),
        (np.full(99, 20000.0), {}, "between -1 and 1"),
        (np.full(99, np.nan), {}, "must be numbers"),
        ([1, 2], {}, "int64"),
        ((np.zeros(99), 8000), {}, "not an array"),
        ("a.wav", {"rate": 8000}, "only for arrays"),
        ("a.wav", {"passes": 4}, "1, 2 or 3"),
        ("a.wav", {"group": "gender=male"}, "no group gender=male; it has none"),
    ],
)
def test_mistakes_are_named(model, audio, options, message):
    with pytest.raises(UserError, match=message):
        model.transcribe(audio, **options)
