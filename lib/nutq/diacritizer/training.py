"""The two phases in which the text+ASR model is trained."""

from __future__ import annotations

from pathlib import Path
from typing import cast

from nutq.acoustic.posteriors import PosteriorCache
from nutq.corpus.sets import read_rows
from nutq.diacritizer.simulation import ErrorModel
from nutq.diacritizer.task import TextAsrTask, is_consistent
from nutq.diacritizer.text_asr import TextAsrModel
from nutq.lexicon.units import Units
from nutq.settings.models import TextAsrSettings
from nutq.text import Vowelling, normalize, strip_marks
from nutq.text_model.sentences import Sentence, SentencePool, read_pool
from nutq.training.loop import train
from nutq.training.task import seed_everything

_SOURCE_EXPONENT = 0.5


def recognized_sentences(role: Path, posteriors: Path, units: Units) -> list[Sentence]:
    """A role's vowelled transcripts, each with the acoustic model's greedy reading."""
    cache, sentences = PosteriorCache(posteriors), []
    for row in read_rows(role):
        text, vowelling = normalize(row["text"]), cast(Vowelling, row["vowelling"])
        if (bare := strip_marks(text)) != text:
            sentences.append(Sentence(text, vowelling, len(bare), cache[row].greedy_text(units)))
    return sentences


def train_text_asr(
    text: Path, held_out: list[Sentence], dev: list[Sentence], settings: TextAsrSettings, out: Path
) -> None:
    """The acoustic model never trained on `held_out`, so its errors there are those of a test."""
    errors = ErrorModel((s.text, s.heard or "") for s in held_out if s.vowelling == "full")
    pretrained = out / "pretraining"
    if not TextAsrModel.is_in(pretrained):
        letters = settings.pretraining.max_steps * settings.batch_letters
        pool = SentencePool(read_pool(text, _SOURCE_EXPONENT, letters).sources, dev)
        seed_everything(settings.pretraining.seed)
        model = TextAsrModel(settings.width, settings.layers, settings.dropout)
        train(
            TextAsrTask(model, pool, settings.batch_letters, errors),
            settings.pretraining,
            pretrained,
        )

    filtered = [
        s if is_consistent(s.text, s.heard or "", settings.consistency) else s._replace(heard="")
        for s in held_out
    ]
    model, pool = TextAsrModel.load(pretrained), SentencePool([(filtered, len(filtered))], dev)
    train(TextAsrTask(model, pool, settings.batch_letters, errors), settings.training, out)
