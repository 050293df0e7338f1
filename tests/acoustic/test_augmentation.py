from dataclasses import replace

import numpy as np
import pytest
import torch

from nutq.acoustic import augmentation
from nutq.acoustic.augmentation import distorted, draw_tempo, masked
from nutq.corpus.audio import SAMPLE_RATE
from nutq.settings.acoustic import AugmentationSettings
from nutq.training.task import seed_everything

NOTHING = AugmentationSettings(
    lowest_pitch=1, highest_pitch=1, reverberation=0, bandwidth=0, noise=0
)
SINE = np.sin(2 * np.pi * 1000 * np.arange(SAMPLE_RATE) / SAMPLE_RATE).astype(np.float32)
CLICK = (np.arange(SAMPLE_RATE) == 1000).astype(np.float32)


@pytest.fixture(autouse=True)
def seeded():
    seed_everything(0)


@pytest.fixture
def same_level(monkeypatch):
    monkeypatch.setattr(augmentation, "_GAIN", 0.0)


def decibels(samples):
    return 10 * np.log10(np.square(samples, dtype=float).sum())


def test_the_level_alone_changes_by_up_to_ten_decibels():
    gains = [decibels(distorted(SINE, NOTHING)) - decibels(SINE) for _ in range(100)]
    assert (min(gains), max(gains)) == pytest.approx((-9.5, 9.5), abs=0.5)


@pytest.mark.parametrize("snr", [0, 20])
@pytest.mark.parametrize("samples", [4000, SAMPLE_RATE])
def test_noise_has_the_snr_that_was_drawn(snr, samples, same_level, monkeypatch):
    monkeypatch.setattr(augmentation, "_SNR_RANGE", 0.0)
    clean, settings = SINE[:samples], replace(NOTHING, noise=1, lowest_snr=snr)
    measured = [decibels(clean) - decibels(distorted(clean, settings) - clean) for _ in range(20)]
    assert np.mean(measured) == pytest.approx(snr, abs=0.3)


@pytest.mark.parametrize("pitch", [0.8, 1.25])
def test_pitch_multiplies_frequencies(pitch):
    changed = distorted(SINE, replace(NOTHING, lowest_pitch=pitch, highest_pitch=pitch))
    assert len(changed) == pytest.approx(len(SINE) / pitch, abs=1)
    peak = np.abs(np.fft.rfft(changed)).argmax() * SAMPLE_RATE / len(changed)
    assert peak == pytest.approx(1000 * pitch, abs=1)


def test_a_band_halves_the_amplitude_at_its_edges(same_level, monkeypatch):
    monkeypatch.setattr(augmentation, "_LOW_EDGES", (300, 300))
    monkeypatch.setattr(augmentation, "_HIGH_EDGES", (3400, 3400))
    by_hertz = np.abs(np.fft.rfft(distorted(CLICK, replace(NOTHING, bandwidth=1))))
    assert by_hertz[[20, 300, 2000, 3400, 5000]] == pytest.approx([0, 0.5, 0.98, 0.5, 0], abs=0.01)


def test_a_room_delays_nothing_and_keeps_the_energy(same_level):
    heard = distorted(CLICK, replace(NOTHING, reverberation=1))
    assert np.abs(heard).argmax() == 1000
    assert decibels(heard) == pytest.approx(0, abs=0.01)
    assert decibels(heard[:1000]) < -80
    assert -13 < decibels(heard[1001:]) < -3


@pytest.mark.parametrize("samples", [SINE, SINE[:320], 0 * SINE], ids=["sine", "short", "silence"])
def test_all_at_once_gives_finite_samples_and_spares_the_input(samples):
    before = samples.copy()
    changed = distorted(samples, AugmentationSettings(reverberation=1, bandwidth=1, noise=1))
    assert changed.dtype == np.float32 and np.isfinite(changed).all()
    assert np.array_equal(samples, before)


def test_tempo_is_as_often_halved_as_doubled():
    settings = replace(NOTHING, slowest_tempo=0.5, fastest_tempo=2)
    octaves = np.log2([draw_tempo(settings) for _ in range(2000)])
    assert np.quantile(octaves, [0, 0.5, 1]) == pytest.approx([-1, 0, 1], abs=0.07)


@pytest.mark.parametrize("spectral", [False, True])
def test_masks_keep_within_their_limits(spectral):
    features, settings = torch.randn(1200, 40), replace(NOTHING, time_mask_share=0.1)
    changed = torch.stack(
        [masked(features, 100, spectral, settings) != features for _ in range(20)]
    )
    steps, bins = changed.all(2).sum(1), changed.all(1).sum(1)
    assert 0 < steps.max() <= 120
    assert 0 < bins.max() <= 2 * settings.frequency_mask if spectral else not bins.any()
