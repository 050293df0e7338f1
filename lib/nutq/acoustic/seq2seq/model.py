"""nutq's Whisper encoder under transformers' decoder."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.nn import functional
from transformers import EncoderDecoderCache, GenerationConfig, WhisperConfig, WhisperForCausalLM

from nutq.acoustic.encoders import build_encoder
from nutq.acoustic.encoders.base import FRAME_SAMPLES, within
from nutq.acoustic.model import MAX_FRAMES, featurize
from nutq.training.devices import best_device
from nutq.training.weights import StoredModel

# These follow the tokenizer's own tokens, and it does not know them, so no text can spell them.
END = "<|endoftext|>"
PROMPT = ("<|startoftranscript|>", "<|ar|>", "<|transcribe|>", "<|notimestamps|>")


class Seq2SeqModel(StoredModel):
    FILES = (*StoredModel.FILES, "tokenizer.json")  # type: ignore[assignment]

    def __init__(
        self,
        tokenizer: Tokenizer,
        encoder: Mapping[str, Any],
        decoder: Mapping[str, Any],
        tuned: bool,
        beam: int,
    ) -> None:
        super().__init__({"encoder": encoder, "decoder": decoder, "tuned": tuned, "beam": beam})
        self.tokenizer = tokenizer
        first = tokenizer.get_vocab_size()
        self.end, *self.prompt = range(first, first + 1 + len(PROMPT))
        self.encoder = build_encoder(encoder)
        self.decoder = _Decoder(decoder, self.end, self.prompt)
        self.positions: int = decoder["max_target_positions"]
        self.most_tokens = self.positions - len(self.prompt)  # of a text with its end

    def save(self, folder: Path) -> None:
        config, weights, tokenizer = (folder / name for name in self.FILES)
        self.tokenizer.save(str(tokenizer), pretty=False)
        save_file({name: value.contiguous() for name, value in self.state_dict().items()}, weights)
        config.write_text(json.dumps(self.config, indent=1) + "\n")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config, weights, tokenizer = (Path(folder) / name for name in cls.FILES)
        model = cls(Tokenizer.from_buffer(tokenizer.read_bytes()), **json.loads(config.read_text()))
        model.load_state_dict(load_file(weights))
        return model.to(best_device()).eval()

    def freeze(self, encoder_layers: int, decoder_layers: int) -> None:
        self.encoder.freeze(encoder_layers)
        self.decoder.get_decoder().layers[:decoder_layers].requires_grad_(False)

    def tokens(self, text: str) -> list[int]:
        """What the decoder should write after the prompt."""
        return [*self.tokenizer.encode(text).ids, self.end]

    def encode(self, features: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.encoder(features, lengths)
        if torch.is_autocast_enabled(device := states.device.type):
            states = states.to(torch.get_autocast_dtype(device))  # once, not twice in each layer
        return states

    def hear(self, samples: torch.Tensor) -> torch.Tensor:
        """Up to 30 s -> (1, states, width). A stock decoder knows only audio padded to 30 s."""
        if not self.config["tuned"]:
            samples = functional.pad(samples, (0, MAX_FRAMES * FRAME_SAMPLES - len(samples)))
        inputs = featurize(self.encoder, [samples], [len(samples) // FRAME_SAMPLES])
        return self.encode(*inputs)

    def logits(
        self, states: torch.Tensor, tokens: torch.Tensor, frames: torch.Tensor | None = None
    ) -> torch.Tensor:
        """(batch, tokens, vocabulary): at each token's place, given the tokens before it.
        With `frames`, which only one thread at a time may give, no row hears its padding."""
        prompt = tokens.new_tensor(self.prompt).expand(len(tokens), -1)
        decoder = self.decoder.get_decoder()
        with ExitStack() as hooks:
            if frames is not None:  # the layers take a mask, but transformers hands them none
                heard = within(frames, states.shape[1])[:, None, None]
                mask = {"attention_mask": heard.to(states).log()}
                for layer in decoder.layers:
                    hook = layer.encoder_attn.register_forward_pre_hook(
                        lambda _, args, kwargs: (args, kwargs | mask), with_kwargs=True
                    )
                    hooks.enter_context(hook)
            before = torch.cat([prompt, tokens[:, :-1]], 1)
            hidden = decoder(before, encoder_hidden_states=states, use_cache=False)[0]
        logits: torch.Tensor = self.decoder.proj_out(hidden[:, len(self.prompt) - 1 :])
        return logits.float()

    def write(self, states: torch.Tensor, beam: int, most_tokens: int) -> list[int]:
        """The best tokens. Unless there are `most_tokens` of them, the last is `end`."""
        space = [] if self.config["tuned"] else self.tokenizer.encode(" ").ids
        search = GenerationConfig(
            num_beams=beam,
            max_new_tokens=most_tokens,
            suppress_tokens=self.prompt,
            begin_suppress_tokens=[self.end, *space],
        )
        prompt = torch.tensor([self.prompt], device=states.device)
        written = self.decoder.generate(prompt, search, encoder_outputs=(states,))
        tokens: list[int] = written[0, len(self.prompt) :].tolist()
        return tokens


class _Decoder(WhisperForCausalLM):
    def __init__(self, shape: Mapping[str, Any], end: int, prompt: list[int]) -> None:
        more: dict[str, Any] = {
            **{f"{name}_token_id": end for name in ("bos", "eos", "pad")},
            "decoder_start_token_id": prompt[0],
            "vocab_size": prompt[-1] + 1,
            "begin_suppress_tokens": None,
            "encoder_layers": shape["decoder_layers"],  # which is what the cache counts
            "attn_implementation": "eager",  # torch's kernel is 6 times slower on a CPU in bfloat16
        }
        super().__init__(WhisperConfig(**shape, **more))
        for layer in self.get_decoder().layers:
            layer.encoder_attn.forward = partial(_attend_together, layer.encoder_attn.forward)
        weight = self.get_decoder().embed_tokens.weight
        del self.proj_out  # tied weights would be stored twice
        self.proj_out = partial(functional.linear, weight=weight)  # type: ignore[assignment]

    def _reorder_cache(
        self, cache: EncoderDecoderCache, beams: torch.LongTensor
    ) -> EncoderDecoderCache:
        """The beams share the audio's keys, so only those of the text are reordered."""
        cache.self_attention_cache.reorder_cache(beams)
        return cache


def _attend_together(
    attend: Callable[..., tuple[torch.Tensor, ...]], hidden_states: torch.Tensor, **more: Any
) -> tuple[torch.Tensor, ...]:
    """Beams ask as one row, so that the audio's keys are made, kept and read only once."""
    rows = hidden_states.reshape(len(more["key_value_states"]), -1, hidden_states.shape[2])
    attended, *rest = attend(rows, **more)
    return attended.view(hidden_states.shape), *rest
