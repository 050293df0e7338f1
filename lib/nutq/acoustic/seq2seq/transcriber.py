"""Audio of any length to text. A CTC model's posteriors say where speech is, and how much of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from torch import nn

from nutq.acoustic.encoders.base import FRAME_SAMPLES
from nutq.acoustic.model import FRAME_RATE, MAX_FRAMES
from nutq.acoustic.posteriors import Posteriors
from nutq.acoustic.seq2seq.model import Seq2SeqModel
from nutq.acoustic.seq2seq.spans import Span
from nutq.corpus.audio import Samples
from nutq.errors import UserError
from nutq.lexicon.units import Units
from nutq.settings.acoustic import Precision
from nutq.text import normalize, strip_marks
from nutq.training.devices import has_bfloat16, mixed_precision

_USUAL_TEXT = "ذَهَبَ الْوَلَدُ إِلَى الْمَدْرَسَةِ فِي الصَّبَاحِ"  # shows what a vowelled letter costs in tokens
_FULLEST = 0.8  # the share of the token limit that a span is expected to fill, at most
_LOOP_FACTOR, _SPARE_TOKENS = 2, 16  # a decoder that writes more than expected by these is looping


@dataclass(frozen=True)
class Piece:
    text: str  # normalized
    start: float  # in seconds, of the audio that Whisper heard for it
    end: float
    confidence: float  # the mean probability of its tokens


class WhisperTranscriber:
    """It keeps nothing between calls, so threads can share it."""

    def __init__(self, model: Seq2SeqModel, precision: Precision = "auto") -> None:
        """Whisper has no int8, and takes it as auto."""
        self.model = model.eval().requires_grad_(False)
        halved = precision == "bfloat16" or (precision != "float32" and has_bfloat16())
        self._arithmetic = torch.bfloat16 if halved else torch.float32
        linear = (part for part in model.encoder.modules() if isinstance(part, nn.Linear))
        for module in (model.decoder, *linear):
            module.to(self._arithmetic)
        self._tokens_a_letter = len(model.tokens(_USUAL_TEXT)) / len(strip_marks(_USUAL_TEXT))

    @classmethod
    def load(cls, folder: str | Path, precision: Precision = "auto") -> Self:
        if not Seq2SeqModel.is_in(Path(folder)):
            raise UserError(f"{folder} is not the output of train-whisper")
        return cls(Seq2SeqModel.load(folder), precision)

    @property
    def default_beam(self) -> int:
        return int(self.model.config["beam"])

    @torch.inference_mode()
    def transcribe(
        self, samples: Samples, posteriors: Posteriors, units: Units, beam: int
    ) -> list[Piece]:
        """In order of time, and none for silence. A beam of 1 is greedy."""
        if beam < 1:
            raise UserError("Whisper's beam must be 1 or more")
        whole = Span(posteriors, units, 0, len(posteriors.log_probs))
        return [piece for piece in self._pieces(samples, whole, beam) if piece.text]

    def _pieces(self, samples: Samples, span: Span, beam: int) -> Iterator[Piece]:
        if span.is_silent:
            return
        if len(span) > MAX_FRAMES:
            span = span.trimmed()
        expected = self._tokens_a_letter * len(strip_marks(span.text))
        too_wordy = expected > _FULLEST * self.model.most_tokens and span.words > 1
        if len(span) <= MAX_FRAMES and not too_wordy:
            most = min(self.model.most_tokens, round(_LOOP_FACTOR * expected) + _SPARE_TOKENS)
            if piece := self._piece(samples, span, beam, most):
                yield piece
                return
        for half in span.halves():
            yield from self._pieces(samples, half, beam)

    def _piece(self, samples: Samples, span: Span, beam: int, most_tokens: int) -> Piece | None:
        """None if the decoder did not finish, and the span has words to cut between."""
        model = self.model
        end = (span.end + 1) * FRAME_SAMPLES - 1  # with the part of a frame that ends a recording
        heard = torch.tensor(samples[span.start * FRAME_SAMPLES : end])
        with mixed_precision(model.device, self._arithmetic):
            states = model.hear(heard)
        tokens = model.write(states, beam, most_tokens)
        text = normalize(model.tokenizer.decode(tokens))
        if tokens[-1] != model.end:
            if span.words > 1:
                return None
            text = text.partition(" ")[0]
        written = torch.tensor([tokens], device=model.device)
        probabilities = model.logits(states, written).softmax(2).gather(2, written[..., None])
        times = span.start / FRAME_RATE, span.end / FRAME_RATE
        return Piece(text, *times, probabilities.mean().item())
