"""A BERT-style encoder that tags the words of a text."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers.initialization import no_init_weights

from nutq.acoustic.encoders.base import within
from nutq.entities.data import bare
from nutq.entities.decoding import TagScores, outside
from nutq.errors import UserError
from nutq.settings.entities import TaggerSettings
from nutq.text.tags import OUTSIDE, Tagged
from nutq.text_model.encoding import batches_by_length
from nutq.training.devices import best_device, mixed_precision, training_type
from nutq.training.weights import StoredModel

_BATCH_TOKENS = 2000
_OFFSET_POSITIONS = 2  # RoBERTa's family keeps its first positions for padding


class Window(NamedTuple):
    """As much of a sentence as the encoder can read at once."""

    sentence: int
    tokens: list[int]
    firsts: dict[int, int]  # the place of each word's first token


class Tagger(StoredModel):
    """It reads words without marks or punctuation, whatever it is given."""

    FILES = (*StoredModel.FILES, "tokenizer.json")  # type: ignore[assignment]

    def __init__(self, tokenizer: Tokenizer, network: nn.Module, tags: Sequence[str]) -> None:
        shape: Mapping[str, Any] = network.config.to_dict() | {"_name_or_path": ""}  # type: ignore[operator,union-attr]
        super().__init__({"network": shape, "tags": list(tags)})
        self.tokenizer, self.network, self.tags = tokenizer, network, tuple(tags)

    @classmethod
    def start(cls, settings: TaggerSettings, tags: Sequence[str]) -> Self:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        name = settings.encoder
        try:
            network = transformers.AutoModelForTokenClassification.from_pretrained(
                name, num_labels=len(tags), ignore_mismatched_sizes=True, dtype=torch.float32
            )
            whole = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).partition("\n")[0]
            raise UserError(f"entities.tagger.encoder: cannot use '{name}': {reason}") from None
        positions = network.config.max_position_embeddings - _OFFSET_POSITIONS
        tokenizer, most = whole.backend_tokenizer, min(settings.max_tokens, positions)
        tokenizer.no_padding()
        tokenizer.enable_truncation(most, stride=most // 4)
        _freeze(network.base_model, settings.frozen_share)
        return cls(tokenizer, network, tags)

    def save(self, folder: Path) -> None:
        config, weights, tokenizer = (folder / name for name in self.FILES)
        self.tokenizer.save(str(tokenizer), pretty=False)
        save_file(self.state_dict(), weights)
        config.write_text(json.dumps(self.config, indent=1) + "\n")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config, weights, tokenizer = (Path(folder) / name for name in cls.FILES)
        if not cls.is_in(Path(folder)) or "network" not in (
            stored := json.loads(config.read_text())
        ):
            raise UserError(f"{folder} is not the output of train-tagger")
        shape = transformers.AutoConfig.for_model(**stored["network"])
        with no_init_weights():
            network = transformers.AutoModelForTokenClassification.from_config(shape)  # type: ignore[no-untyped-call]
        model = cls(Tokenizer.from_buffer(tokenizer.read_bytes()), network, stored["tags"])
        model.load_state_dict(load_file(weights), assign=True)
        return model.to(best_device()).eval()

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        windows = []
        for number, words in enumerate(sentences):
            encoded = self.tokenizer.encode(list(map(bare, words)), is_pretokenized=True)
            for part in (encoded, *encoded.overflowing):
                places = reversed(list(enumerate(part.word_ids)))
                if firsts := {word: place for place, word in places if word is not None}:
                    windows.append(Window(number, part.ids, firsts))
        return windows

    def forward(self, windows: Sequence[Window]) -> torch.Tensor:
        """Logits (words, tags) for the `firsts` of one window after another."""
        tokens = [torch.tensor(window.tokens) for window in windows]
        padded = pad_sequence(tokens, batch_first=True).to(self.device)
        mask = within(padded.new_tensor(list(map(len, tokens))), padded.shape[1])
        logits: torch.Tensor = self.network(padded, attention_mask=mask).logits
        rows = [row for row, window in enumerate(windows) for _ in window.firsts]
        return logits[rows, [at for window in windows for at in window.firsts.values()]].float()

    @torch.inference_mode()
    def scores(self, sentences: Sequence[Sequence[str]]) -> list[TagScores]:
        """A word in several windows is judged in the one where it is furthest from an end."""
        found = [outside(len(words), self.tags) for words in sentences]
        margins = [np.full(len(words), -1) for words in sentences]
        batches = batches_by_length(self.windows(sentences), lambda w: len(w.tokens), _BATCH_TOKENS)
        with mixed_precision(self.device, training_type("auto")):
            for batch in batches:
                rows = iter(self(batch).softmax(1).cpu().numpy())
                for number, tokens, firsts in batch:
                    for (word, place), row in zip(firsts.items(), rows, strict=False):
                        if (margin := min(place, len(tokens) - place)) > margins[number][word]:
                            found[number][word], margins[number][word] = row, margin
        return [TagScores(self.tags, probabilities) for probabilities in found]

    def tag(self, texts: Sequence[str]) -> list[Tagged]:
        """Texts as they are written. Punctuation is tagged only inside an entity."""
        sentences = [text.split() for text in texts]
        spoken = [[word for word in words if bare(word)] for words in sentences]
        return [
            _with_punctuation(words, scores.best()[0])
            for words, scores in zip(sentences, self.scores(spoken), strict=True)
        ]


def _with_punctuation(words: Sequence[str], tags: Sequence[str]) -> Tagged:
    pairs, waiting = [], [OUTSIDE, *reversed(tags)]
    for word in words:
        if bare(word):
            pairs.append((word, waiting.pop()))
        else:
            pairs.append((word, waiting[-1] if waiting[-1].startswith("I") else OUTSIDE))
    return Tagged.of(pairs)


def _freeze(encoder: nn.Module, share: float) -> None:
    """All that comes before the layers, and the lowest of them."""
    stacks = (part for part in encoder.modules() if isinstance(part, nn.ModuleList))
    if share and (layers := next(stacks, None)):
        encoder.requires_grad_(False)
        layers[round(share * len(layers)) :].requires_grad_(True)
