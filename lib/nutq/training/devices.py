"""Where models run, and in what precision."""

from __future__ import annotations

import os

import torch

from nutq.errors import UserError


def best_device() -> torch.device:
    """Under torchrun, each process has a GPU of its own."""
    if torch.cuda.is_available():
        number, count = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
        if number >= count:
            raise UserError(f"each process needs a GPU; start no more than {count} on this machine")
        torch.cuda.set_device(number)
        return torch.device("cuda", number)
    return torch.device("cpu")


def has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def training_type(precision: str) -> torch.dtype:
    if precision == "auto":
        otherwise = "float16" if torch.cuda.is_available() else "float32"
        precision = "bfloat16" if has_bfloat16() else otherwise
    kind: torch.dtype = getattr(torch, precision)
    return kind


def inference_type() -> torch.dtype:
    """For small networks, which gain by bfloat16 only on a CPU."""
    return torch.bfloat16 if has_bfloat16() and not torch.cuda.is_available() else torch.float32


def mixed_precision(device: torch.device, kind: torch.dtype) -> torch.autocast:
    return torch.autocast(device.type, kind, enabled=kind != torch.float32)


def bound_kernel_caches() -> None:
    """Each length of input gets kernels of its own, and by default a gigabyte of them is kept.
    torch has no call for this, and reads the variables when it makes its first kernel."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "192")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "48")  # for each thread
