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
from nutq.corpus.audio import SAMPLE_RATE, Samples
from nutq.errors import UserError
from nutq.lexicon.units import Units
from nutq.settings.acoustic import Precision
from nutq.text import normalize, strip_marks
from nutq.training.devices import has_bfloat16, mixed_precision

_USUAL_TEXT = "ذَهَبَ الْوَلَدُ إِلَى الْمَدْرَسَةِ فِي الصَّبَاحِ"  # shows what a vowelled letter costs in tokens
_FULLEST = 0.8  # the share of the token limit that a span is expected to fill, at most
_LOOP_FACTOR, _SPARE_TOKENS = 2, 16  # a decoder that writes more than expected by these is looping
_TOKENS_A_SECOND = 20  # enough for fast speech with all its marks
_SHORTEST_CUT = 4.0  # seconds. Of a loop in less, each word is kept once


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
            end = (
                span.end + 1
            ) * FRAME_SAMPLES - 1  # with the part of a frame that ends a recording
            text, confidence, ended = self._write(
                samples[span.start * FRAME_SAMPLES : end], beam, most
            )
            if ended or span.words == 1:
                text = text if ended else text.partition(" ")[0]
                yield Piece(text, span.start / FRAME_RATE, span.end / FRAME_RATE, confidence)
                return
        for half in span.halves():
            yield from self._pieces(samples, half, beam)

    @torch.inference_mode()
    def transcribe_alone(self, samples: Samples, beam: int, start: float = 0.0) -> list[Piece]:
        """With no CTC model to guide it, so the samples must be speech. What is too long, or
        makes the decoder loop, is cut where it is quietest."""
        seconds = len(samples) / SAMPLE_RATE
        if len(samples) < FRAME_SAMPLES:
            return []
        if len(samples) <= MAX_FRAMES * FRAME_SAMPLES:
            most = min(self.model.most_tokens, round(_TOKENS_A_SECOND * seconds) + _SPARE_TOKENS)
            text, confidence, ended = self._write(samples, beam, most)
            if not ended and beam > 1:  # a beam can prefer a loop, whose tokens are all so sure
                text, confidence, ended = self._write(samples, 1, most)
            if ended or seconds < _SHORTEST_CUT:
                text = text if ended else " ".join(dict.fromkeys(text.split()[:-1]))
                return [Piece(text, start, start + seconds, confidence)] if text else []
        cut = _quietest(samples)
        before = self.transcribe_alone(samples[:cut], beam, start)
        return before + self.transcribe_alone(samples[cut:], beam, start + cut / SAMPLE_RATE)

    def _write(self, samples: Samples, beam: int, most_tokens: int) -> tuple[str, float, bool]:
        """The text, its confidence, and whether the decoder finished."""
        model = self.model
        with mixed_precision(model.device, self._arithmetic):
            states = model.hear(torch.tensor(samples))
        tokens = model.write(states, beam, most_tokens)
        written = torch.tensor([tokens], device=model.device)
        probabilities = model.logits(states, written)[0].softmax(1)
        confidence = probabilities.gather(1, written.T).mean().item()
        return self._text(tokens, probabilities), confidence, tokens[-1] == model.end

    def _text(self, tokens: list[int], probabilities: torch.Tensor) -> str:
        """Of tokens, which come with the whole vocabulary's probabilities at each."""
        return normalize(self.model.tokenizer.decode(tokens))


def _quietest(samples: Samples) -> int:
    """A place in the middle half."""
    size, first = SAMPLE_RATE // 10, len(samples) // 4
    middle = samples[first : first + 2 * first // size * size].reshape(-1, size)
    return first + int(middle.var(1).argmin()) * size + size // 2
