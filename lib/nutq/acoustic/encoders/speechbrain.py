"""Reads a BEST-RQ checkpoint in SpeechBrain's format. None of its code is run: the weights load as
plain tensors, and the recipe, which SpeechBrain would execute, is only parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import yaml

from nutq.acoustic.encoders.best_rq import ACTIVATIONS, BestRqEncoder
from nutq.corpus.audio import SAMPLE_RATE

WEIGHTS = "model.ckpt"
_NORMALIZER = "normalize*.ckpt"
FILES = [WEIGHTS, _NORMALIZER, "*.yaml"]

Recipe = dict[str, dict[str, str]]  # the arguments of each class

_NEW_NAMES = {
    r"^0\.convblock_(\d)\.convs\.(conv|norm)_0\.\w+": r"halvings.\1.\2",
    r"^1\.transformer\.custom_src_module\.layers\.0\.w": "projection",
    r"^1\.transformer\.encoder\.": "",
    r"norm1\.norm": "attention.norm",
    r"norm2?\.norm": "norm",
    "ffn_module1": "before",
    "ffn_module2": "after",
    r"1\.ffn\.0": "1",
    r"1\.ffn\.3": "4",
    "mha_layer": "attention",
    "in_proj_": "inputs.",
    "out_proj": "output",
    "linear_pos": "distances",
    "pos_bias_u": "content_bias",
    "pos_bias_v": "distance_bias",
    r"convolution_module\.layer_norm": "gate.0",
    r"convolution_module\.bottleneck\.0": "gate.1",
    r"convolution_module\.after_conv": "mix",
    r"convolution_module\.": "",
}
# What the network takes for granted, and the weights do not show.
_FIXED = {
    "TransformerASR": {"causal": "false"},
    "ConvolutionFrontEnd": {"strides": "2,2", "dilations": "1,1", "padding": "same"},
    "Fbank": {"sample_rate": "16000", "hop_length": "10", "f_min": "0", "f_max": "8000"},
    "InputNormalization": {"mean_norm": "true", "std_norm": "true"},
}
_SPECTRA = {"n_mels": 80, "n_fft": 400, "win_length": 25}
# For a checkpoint without its recipe, that of AraBEST-RQ.
_USUAL_RECIPE = {"TransformerASR": {"conformer_activation": "GELU", "causal": "false"}}


def read_encoder(folder: Path) -> BestRqEncoder:
    recipe: Recipe = defaultdict(dict, _recipe(folder))
    _check(recipe)
    saved = _tensors(folder / WEIGHTS)
    weights = {_renamed(k): v for k, v in saved.items() if "positional_encoding" not in k}
    if (statistics := _statistics(folder, recipe)) is not None:
        weights["statistics"] = statistics
    try:
        encoder = _encoder_for(weights, recipe)
        own = encoder.state_dict()
        encoder.load_state_dict({k: v.reshape_as(own[k]) for k, v in weights.items()})
    except (KeyError, RuntimeError):
        raise ValueError(
            f"{WEIGHTS} is not two convolutions and a Conformer with RelPosMHAXL attention, as "
            "SpeechBrain's BEST-RQ recipe saves them"
        ) from None
    return encoder


def _encoder_for(weights: dict[str, torch.Tensor], recipe: Recipe) -> BestRqEncoder:
    fbank = {name: int(recipe["Fbank"].get(name, usual)) for name, usual in _SPECTRA.items()}
    window = fbank["win_length"] * SAMPLE_RATE // 1000
    kernels = [weights[f"halvings.{number}.conv.weight"] for number in range(2)]
    hidden, width = weights["layers.0.before.1.weight"].shape
    heads = weights["layers.0.attention.content_bias"].shape[1]
    kernel = weights["layers.0.conv.weight"].shape[2]
    return BestRqEncoder(
        spectra={"bins": fbank["n_mels"], "fft": fbank["n_fft"], "window": window},
        global_statistics="statistics" in weights,
        convolutions=[(len(each), each.shape[2]) for each in kernels],
        layers=sum(name.endswith("content_bias") for name in weights),
        block={"width": width, "heads": heads, "hidden": hidden, "kernel": kernel},
        activation=_activation(recipe),
    )


def _renamed(name: str) -> str:
    for old, new in _NEW_NAMES.items():
        name = re.sub(old, new, name)
    return name


def _tensors(file: Path) -> dict[str, Any]:
    try:
        return dict(torch.load(file, "cpu", weights_only=True))
    except (UnpicklingError, RuntimeError, EOFError, TypeError, IndexError):
        raise ValueError(f"{file.name} is damaged, or holds more than tensors") from None


def _statistics(folder: Path, recipe: Recipe) -> torch.Tensor | None:
    """The features' mean and deviation; none if each utterance is normalized by its own."""
    if recipe["InputNormalization"].get("norm_type", "global") != "global":
        return None
    if not (file := min(folder.glob(_NORMALIZER), default=None)):
        raise ValueError(f"it has {WEIGHTS} but no normalizer.ckpt")
    state = _tensors(file)
    return torch.stack([state["glob_mean"], state["glob_std"]]) if state.get("count") else None


def _activation(recipe: Recipe) -> str:
    return recipe["TransformerASR"].get("conformer_activation", "Swish").rpartition(".")[2]


def _check(recipe: Recipe) -> None:
    recipe["TransformerASR"].setdefault("causal", "true")  # as SpeechBrain does
    for owner, arguments in _FIXED.items():
        for name, fixed in arguments.items():
            if re.sub(r"[()\s]", "", recipe[owner].get(name, fixed)).lower() != fixed:
                raise ValueError(f"its {owner} must have {name}: {fixed}")
    if _activation(recipe) not in ACTIVATIONS:
        raise ValueError(f"its activation is {_activation(recipe)}, not {' or '.join(ACTIVATIONS)}")


def _recipe(folder: Path) -> Recipe:
    """From the first YAML file that builds a TransformerASR."""
    for file in sorted(folder.glob("*.yaml")):
        try:
            root = yaml.compose(file.read_bytes(), yaml.SafeLoader)
        except yaml.YAMLError as error:
            raise ValueError(f"{file.name} is not YAML: {error}") from None
        top = _entries(root)
        recipe = {
            node.tag.rpartition(".")[2]: {k: _plain(v, top) for k, v in _entries(node).items()}
            for node in top.values()
            if node.tag.startswith("!new:")
        }
        if "TransformerASR" in recipe:
            return recipe
    return _USUAL_RECIPE


def _entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {str(key.value): value for key, value in pairs}


def _plain(node: yaml.Node, top: dict[str, yaml.Node]) -> str:
    """A value as text, with its references followed."""
    if node.tag == "!ref" and (name := str(node.value).strip("<>")) in top:
        return _plain(top[name], {k: v for k, v in top.items() if k != name})
    if node.tag.startswith("!name:"):
        return str(node.tag)
    if isinstance(node, yaml.SequenceNode):
        return ",".join(str(item.value) for item in node.value)
    return str(node.value) if isinstance(node, yaml.ScalarNode) else ""
