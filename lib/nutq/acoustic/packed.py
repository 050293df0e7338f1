"""Linear layers for inference on the CPU. Their weights are laid out for oneDNN's kernels once,
instead of at every call. No gradient passes through them."""

from __future__ import annotations

import os
from collections.abc import Callable

import numpy as np
import torch
from numba import njit
from torch import nn

_USUAL_ROWS = 256
_PLAIN_FLOATS = torch.float32, "none", [], ""  # the output, with no function after it


def bound_kernel_caches() -> None:
    """Each length of input gets kernels of its own, and by default a gigabyte of them is kept.
    torch has no call for this, and reads the variables when it makes its first kernel."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "192")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "48")  # for each thread


def replace_linears(network: nn.Module, kind: Callable[[nn.Linear], nn.Module]) -> None:
    """But for those whose weights their owner reads, which have `keeps_weights`."""
    for name, child in network.named_children():
        if type(child) is not nn.Linear:
            replace_linears(child, kind)
        elif not hasattr(child, "keeps_weights"):
            setattr(network, name, kind(child))


class Bfloat16Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.bfloat16()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._bias = None if linear.bias is None else linear.bias.data.bfloat16()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs.bfloat16(), self._weight, self._bias, "none", [], ""
        )
        return outputs


class Int8Linear(nn.Module):
    """Each frame has its own range. A few frames have huge values, and with one range for a whole
    utterance, as in torch's dynamic quantization, the others lose most of their bits."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.data
        scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        rounded = (weight / scales[:, None]).round_()
        packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._weight = packed, scales, torch.zeros(len(weight), dtype=torch.long)
        self._sums = (rounded.sum(1) * scales).numpy()
        self._bias = 0 * self._sums if linear.bias is None else linear.bias.data.numpy()
        self._levels = 255 if torch.cpu._is_vnni_supported() else 127  # or the sums overflow

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2).float().contiguous().numpy()
        rounded, ranges = _rounded(rows, self._levels)
        unscaled = 1.0, 0
        products: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(rounded), *unscaled, *self._weight, None, *unscaled, *_PLAIN_FLOATS
        )
        _restore(products.numpy(), ranges, self._sums, self._bias)
        return products.view(*inputs.shape[:-1], -1)


@njit(cache=True, nogil=True, fastmath=True)
def _rounded(rows: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Bytes, and each row's lowest value and step."""
    rounded, ranges = np.empty(rows.shape, np.uint8), np.empty((len(rows), 2), np.float32)
    bits = rows.view(np.uint32)
    for row in range(len(rows)):
        # Floats' bits are compared, which the compiler can do many at a time. The highest as
        # unsigned is the most negative, and the highest as signed is the most positive.
        lowest, highest = np.uint32(1 << 31), np.int32(0)
        for column in range(rows.shape[1]):
            lowest = max(lowest, bits[row, column])
            highest = max(highest, np.int32(bits[row, column]))
        low, high = np.uint32(lowest).view(np.float32), np.int32(highest).view(np.float32)
        step = np.float32(max(high - low, 1e-12) / (levels - 1))
        low = np.floor(low / step) * step  # most values are near zero, so zero must be exact
        ranges[row, 0], ranges[row, 1] = low, step
        for column in range(rows.shape[1]):
            rounded[row, column] = np.int32((rows[row, column] - low) / step + np.float32(0.5))
    return rounded, ranges


@njit(cache=True, nogil=True, fastmath=True)
def _restore(products: np.ndarray, ranges: np.ndarray, sums: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(products)):
        low, step = ranges[row, 0], ranges[row, 1]
        for column in range(products.shape[1]):
            products[row, column] = step * products[row, column] + low * sums[column] + bias[column]
