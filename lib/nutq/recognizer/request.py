"""The arguments of `Recognizer.transcribe`, checked."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from nutq.acoustic.posteriors import Posteriors
from nutq.corpus.audio import SAMPLE_RATE, Clip, Sound
from nutq.errors import UserError
from nutq.recognizer.arrays import mono_samples
from nutq.recognizer.groups import Labels, parse_group
from nutq.recognizer.phrases import Phrases, read_phrases
from nutq.recognizer.recordings import Recording
from nutq.recognizer.systems import WHISPER_SYSTEMS

if TYPE_CHECKING:
    from nutq.recognizer.recognizer import Recognizer


@dataclass(frozen=True)
class Request:
    system: str  # never `adapted`, which is `default` with more passes
    phrases: dict[str, tuple[str, ...]]  # a grammar, a boost, or neither
    passes: int
    speakers: bool | None
    group: dict[str, str]
    labels: dict[str, str] = field(default_factory=dict)

    def knowing(self, labels: Labels) -> Request:
        """With facts about the audio, which may choose a group's model."""
        return replace(self, labels=parse_group({k: v for k, v in labels.items() if v}))


def requested(
    recognizer: Recognizer,
    system: str = "default",
    grammar: Phrases | None = None,
    boost: Phrases | None = None,
    passes: int | None = None,
    speakers: bool | None = None,
    group: str | Labels | None = None,
) -> Request:
    recognizer.check(system)
    lists = {"grammar": grammar, "boost": boost}
    phrases = {name: read_phrases(given) for name, given in lists.items() if given is not None}
    if (system == "greedy" or system in WHISPER_SYSTEMS) + len(phrases) > 1:
        raise UserError("choose only one of greedy, Whisper, a grammar and boosted phrases")
    if system == "grammar" and grammar is None:
        raise UserError("the system grammar needs a list of phrases")
    if passes is None:
        passes = 1 + recognizer.adaptation_passes if system == "adapted" else 1
    if passes not in (1, 2, 3):
        raise UserError("there can be 1, 2 or 3 passes")
    if system == "adapted" and passes == 1:
        raise UserError("the first pass is not adapted; ask for 2 or 3")
    if passes > 1:
        recognizer.check("adapted")
        if system in WHISPER_SYSTEMS:
            raise UserError("Whisper does not adapt, so it has only one pass")
    recognizer.groups.check(group := parse_group(group or {}))
    system = "default" if system == "adapted" else system
    return Request(system, phrases, passes, speakers, group)


def source_of(
    audio: Sound | ArrayLike | Posteriors | Recording, rate: int | None, channels: int | None
) -> Recording | Posteriors:
    if not isinstance(audio, str | PathLike | Clip | Posteriors | Recording):
        return Recording(mono_samples(audio, SAMPLE_RATE if rate is None else rate, channels))
    if rate or channels:
        raise UserError("rate and channels are only for arrays; a file has its own")
    return audio if isinstance(audio, Posteriors | Recording) else Recording(audio)
