"""The language model step's report: weights, sizes, OOV rates and perplexities."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nutq.lm.model import NgramModel
from nutq.lm.perplexity import measure


class Part(NamedTuple):
    name: str
    model: NgramModel
    remark: str


class Sample(NamedTuple):
    """Tokens to measure on, with and without the spoken-word rules and mending."""

    name: str
    spoken: np.ndarray
    written: np.ndarray


_TEMPLATE = """\
# Language models

{sizes}

## OOV and perplexity

Perplexity is over known words and sentence ends. *Unnormalized* text has lost only its
punctuation; *normalized* text also has its numbers and abbreviations as words, and its slips
mended. These texts set the weights, and no test text is read here.

{unnormalized}

{normalized}

## Parts of the mixture

{parts}

{perplexities}
"""


def write_report(
    path: Path,
    parts: Sequence[Part],
    weights: Sequence[float],
    models: Mapping[str, NgramModel],
    samples: Sequence[Sample],
) -> None:
    samples = [sample for sample in samples if len(sample.spoken)]
    names = [sample.name for sample in samples]
    spoken = [sample.spoken for sample in samples]
    written = [sample.written for sample in samples]

    def perplexities(label: str, model: NgramModel, texts: list[np.ndarray]) -> list[str]:
        return [label, *(f"{measure(model, text).perplexity:.1f}" for text in texts)]

    def coverage(title: str, texts: list[np.ndarray]) -> str:
        fits = [measure(next(iter(models.values())), text) for text in texts]
        rows = [["Tokens", *(f"{fit.words:,}" for fit in fits)]]
        rows += [["% OOV", *(f"{fit.oov:.1f}" for fit in fits)]]
        rows += [perplexities(f"Px {name}", model, texts) for name, model in models.items()]
        return _table([title, *names], rows)

    report = _TEMPLATE.format(
        sizes=_table(["Model", "N-grams by order"], ([n, _sizes(m)] for n, m in models.items())),
        unnormalized=coverage("Unnormalized", written),
        normalized=coverage("Normalized", spoken),
        parts=_table(
            ["Part", "Weight", "N-grams by order", "Remarks"],
            (
                [part.name, f"{weight:.3f}", _sizes(part.model), part.remark]
                for part, weight in zip(parts, weights, strict=True)
            ),
        ),
        perplexities=_table(
            ["Px of each part", *names], (perplexities(p.name, p.model, spoken) for p in parts)
        ),
    )
    path.write_text(report, encoding="utf-8")


def _sizes(model: NgramModel) -> str:
    return " / ".join(f"{count:,}" for count in model.counts)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)
