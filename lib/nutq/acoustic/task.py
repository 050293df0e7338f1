"""CTC training: which utterances are used, and how they are batched."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from lhotse import CutSet, MonoCut
from lhotse.dataset import DynamicBucketingSampler
from torch.nn.utils.rnn import pad_sequence

from nutq.acoustic.augmentation import augmented, draw_tempo
from nutq.acoustic.features import log_mel
from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES, AcousticModel
from nutq.acoustic.targets import UnusableError, ctc_loss, frames_needed, target_ids
from nutq.corpus.audio import Clip
from nutq.corpus.manifests import Utterance
from nutq.lexicon.units import Units
from nutq.settings.models import AcousticSettings
from nutq.text import normalize
from nutq.training.loop import Batch, Task

_BUCKETS = 30
_EXAMPLES_A_BUCKET = 40
_BRISK_FRAMES_A_LABEL = 2  # tempo is not raised past this, which is as fast as people speak


@dataclass(frozen=True)
class Example:
    clip: Clip
    frames: int
    target: list[int]


def usable_examples(
    utterances: Sequence[Utterance], units: Units
) -> tuple[list[Example], Counter[tuple[str, str]]]:
    """The examples, and how many utterances each set lost for each reason."""
    examples, set_aside = [], Counter[tuple[str, str]]()
    for utterance in utterances:
        frames = int(utterance.supervision.duration * FRAME_RATE)
        try:
            target = target_ids(normalize(utterance.text).split(), utterance.vowelling, units)
            if frames > MAX_FRAMES:
                raise UnusableError(f"longer than {MAX_FRAMES // FRAME_RATE} s")
            if frames <= frames_needed(target):
                raise UnusableError("more labels than frames")
            examples.append(Example(utterance.clip, frames, target))
        except UnusableError as reason:
            set_aside[utterance.set, str(reason)] += 1
    return examples, set_aside


@dataclass
class CtcTask(Task[Example]):
    model: AcousticModel
    units: Units
    train: Sequence[Example]
    dev: Sequence[Example]
    settings: AcousticSettings

    def __post_init__(self) -> None:
        self._mel_filters = self.model.encoder.mel_filters.cpu()  # loaders stay off the GPU

    def train_batches(self, seed: int) -> list[list[Example]]:
        return self._bucketed(self.train, seed)

    def dev_batches(self) -> list[list[Example]]:
        return self._bucketed(self.dev, seed=0)

    def collate(self, examples: Sequence[Example], augment: bool) -> Batch:
        tempo = draw_tempo(self.settings.augmentation)  # one a batch, so that padding stays small
        features = []
        for example in examples:
            heard = log_mel(torch.from_numpy(example.clip.read()), self._mel_filters)
            if augment:
                fewest = min(example.frames, _BRISK_FRAMES_A_LABEL * len(example.target))
                frames = min(MAX_FRAMES, max(fewest, round(example.frames / tempo)))
                heard = augmented(heard, 2 * frames, self.settings.augmentation)
            features.append(heard[: 2 * MAX_FRAMES])
        return {
            "features": pad_sequence(features, batch_first=True),
            "lengths": torch.tensor([len(heard) for heard in features]),
            "targets": torch.tensor([unit for example in examples for unit in example.target]),
            "target_lengths": torch.tensor([len(example.target) for example in examples]),
        }

    def loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        log_probs = self.model(batch["features"], batch["lengths"])
        frames, labels = batch["lengths"] // 2, batch["target_lengths"]
        return ctc_loss(log_probs, frames, batch["targets"], labels, self.units), labels.sum()

    def parameter_groups(self, rate: float) -> list[tuple[Iterator[torch.nn.Parameter], float]]:
        return [
            (self.model.encoder.parameters(), self.settings.encoder_learning_rate),
            (self.model.head.parameters(), rate),
        ]

    def _bucketed(self, examples: Sequence[Example], seed: int) -> list[list[Example]]:
        cuts = CutSet.from_cuts(
            MonoCut(str(index), 0, example.frames / FRAME_RATE, 0)
            for index, example in enumerate(examples)
        )
        durations = sorted(cut.duration for cut in cuts)
        step = max(_EXAMPLES_A_BUCKET, len(durations) // _BUCKETS)
        with warnings.catch_warnings(action="ignore"):  # about any cut that fills a batch alone
            sampler = DynamicBucketingSampler(
                cuts,
                max_duration=self.settings.batch_seconds,
                duration_bins=sorted({durations[-1], *durations[step::step]}),
                shuffle=True,
                buffer_size=len(examples),
                sync_buckets=True,  # or Lhotse drops the last examples of each bucket
                seed=seed,
            )
            return [[examples[int(cut.id)] for cut in batch] for batch in sampler]
