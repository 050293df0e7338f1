"""Each diacritizer of a model, as the recognizer calls it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import torch

from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.streaming import hear_in_blocks
from nutq.diacritizer.endings import Endings
from nutq.diacritizer.from_audio import AudioDiacritizer
from nutq.diacritizer.from_text import from_text
from nutq.diacritizer.result import Diacritized
from nutq.errors import UserError
from nutq.graphs.matching import match_transcript
from nutq.recognizer.asr_text import recognize
from nutq.recognizer.systems import TEXT_SYSTEMS, hears_marks
from nutq.text import normalize, strip_marks
from nutq.text_model.model import Reading

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Audio, Recognizer

_QUOTED_WORDS = 40


def diacritize_lines(
    recognizer: Recognizer, lines: Iterable[str], system: str, endings: Endings
) -> list[Diacritized]:
    if isinstance(lines, str):
        raise UserError("diacritize_lines takes many texts; for one, call diacritize")
    if system not in ("default", *TEXT_SYSTEMS):
        raise UserError(f"the system {system} needs audio")
    with recognizer.turn:
        model = recognizer.model.text_model
    with _turn(recognizer):
        return from_text(
            replace(model, network=None) if system == "ngram" else model, list(lines), endings
        )


def diacritize(
    recognizer: Recognizer,
    text: str,
    audio: Audio | None,
    system: str,
    endings: Endings,
    exact: bool,
) -> Diacritized:
    if audio is None or not uses_audio(recognizer, system):
        return diacritize_lines(recognizer, [text], system, endings)[0]
    model = recognizer.model
    with recognizer.turn:
        text_model, parts = model.text_model, (model.lexicon, model.units, model.fusion)

    def read(sentences: Sequence[str]) -> list[Reading]:
        with _turn(recognizer):
            return text_model.read(sentences)

    log_probs = _posteriors(recognizer, audio).log_probs
    return AudioDiacritizer(read, *parts)(text, log_probs, endings, exact, system == "audio")


def diacritize_with_asr(
    recognizer: Recognizer,
    text: str,
    audio: Audio | None,
    asr_text: str | None,
    speaker: str | None,
    exact: bool,
) -> Diacritized:
    """The audio is taken or left as a whole."""
    model = recognizer.model
    if asr_text is None:
        if audio is None:
            raise UserError("the system text_asr needs audio, or asr_text")
        heard, words = _posteriors(recognizer, audio), normalize(text).split()
        if not (
            exact or match_transcript(words, model.units, heard.log_probs, FRAME_RATE).stretches
        ):
            return diacritize_lines(recognizer, [text], "text", "written")[0]
        with recognizer.turn:
            asr_text = recognize(model.text_asr.source, model, model.tuning.search, audio, heard)
    with recognizer.turn:
        scorer = model.text_model.mark_log_probs
        result = model.text_asr.diacritize(text, asr_text, speaker, text_model=scorer)
    result.letters["heard"] = True
    return result


def uses_audio(recognizer: Recognizer, system: str) -> bool:
    return system not in TEXT_SYSTEMS and hears_marks(recognizer.model)


def mismatch(result: Diacritized) -> str:
    """What to say of a result that was made with audio, if the audio had no say in some words."""
    if np.all(result.letters["heard"]):
        return ""
    runs = groupby(result.words, lambda word: word.heard)
    unheard = [[strip_marks(word.text) for word in run] for heard, run in runs if not heard]
    quoted = [" ".join(run[:_QUOTED_WORDS]) + " …" * (len(run) > _QUOTED_WORDS) for run in unheard]
    if not result.letters["heard"].any():
        return f"the audio does not match the text, so only the text was used: {quoted[0]}"
    share = f"{sum(map(len, unheard))} of the {len(result.words)} words"
    return "\n  unspoken: ".join([f"the audio lacks {share}, so only the text was used", *quoted])


def _posteriors(recognizer: Recognizer, audio: Audio) -> Posteriors:
    return audio if isinstance(audio, Posteriors) else hear_in_blocks(audio, recognizer.listen)


def _turn(recognizer: Recognizer) -> AbstractContextManager[object]:
    return recognizer.turn if torch.get_num_threads() > 1 else nullcontext()
