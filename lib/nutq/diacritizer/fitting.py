"""Learning the fusion from speech that the acoustic model did not train on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from nutq.diacritizer.clues import CIRCUMSTANCES, EXPERTS, Clues
from nutq.diacritizer.from_audio import AudioDiacritizer
from nutq.diacritizer.fusion import Fusion
from nutq.tables import markdown_table
from nutq.text import ANY_MARK, Vowelling, normalize, strip_marks
from nutq.text_model.encoding import ALLOWED, FIRST_LETTER, SYMBOL, allows, encode


class Example(NamedTuple):
    kind: str  # of speech, for the report
    sentence: str
    clues: Clues
    allowed: torch.Tensor  # by letter, the transcript's bit set of classes


def examples_of(
    diacritizer: AudioDiacritizer, kind: str, text: str, vowelling: Vowelling, heard: np.ndarray
) -> list[Example]:
    encoded = encode(normalize(text), vowelling)
    allowed = encoded[encoded[:, SYMBOL] >= FIRST_LETTER, ALLOWED]
    stretches = diacritizer.examine(bare := strip_marks(text), heard, exact=True).stretches
    return [Example(kind, bare, own.clues, allowed[own.letters]) for own in stretches]


def fitted(examples: Sequence[Example]) -> Fusion:
    if not examples:
        return Fusion()
    right = allows(torch.cat([example.allowed for example in examples]))
    return Fusion().fit(Clues.joined([example.clues for example in examples]), right)


def fusion_report(examples: Sequence[Example], fusion: Fusion) -> str:
    sentences = dict.fromkeys(example.sentence for example in examples)
    half = {sentence: number % 2 for number, sentence in enumerate(sentences)}
    crossed = [fitted([e for e in examples if half[e.sentence] != own]) for own in (0, 1)]
    errors = []
    for kind in dict.fromkeys(example.kind for example in examples):
        own = [example for example in examples if example.kind == kind]
        systems = {
            "audio": (e.clues.experts[..., EXPERTS.index("audio")] for e in own),
            "text": (e.clues.experts[..., EXPERTS.index("text")] for e in own),
            "even trust": (Fusion().probabilities(e.clues) for e in own),
            "learnt": (crossed[half[e.sentence]].probabilities(e.clues) for e in own),
        }
        errors.append({"Speech": kind} | {k: _error_rate(own, v) for k, v in systems.items()})
    changes = fusion.trust.tolist()
    changes[0] = fusion.weights(torch.eye(len(CIRCUMSTANCES)))[0].tolist()
    trust = [
        {"Circumstance": name} | {k: f"{v:.2f}" for k, v in zip(EXPERTS, row, strict=True)}
        for name, row in zip(CIRCUMSTANCES, changes, strict=True)
    ]
    return (
        "# Fusion\n\nWrong marks, as a percentage of those that the transcripts give. For "
        "`learnt`, each half of the sentences is scored by a fusion fitted to the other.\n\n"
        f"{markdown_table(errors)}\n"
        "The weight of each expert at any letter, and what each circumstance adds to it.\n\n"
        f"{markdown_table(trust)}"
    )


def _error_rate(examples: Sequence[Example], scores: Iterable[torch.Tensor]) -> str:
    allowed = torch.cat([example.allowed for example in examples])
    wrong = (allowed >> torch.cat(list(scores)).argmax(1) & 1) == 0
    return f"{100 * wrong.sum() / (allowed != ANY_MARK).sum().clamp(min=1):.2f}"
