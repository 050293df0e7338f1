"""The choice between the two engines."""

from importlib import import_module
from importlib.util import find_spec

from nutq.errors import UserError


def k2_device(engine: str) -> str | None:
    """Where k2 runs, or None for numba. `auto` is k2 where it is installed and there is a GPU."""
    if engine == "numba" or (engine == "auto" and not find_spec("k2")):
        return None
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    if engine == "auto" and device == "cpu":
        return None
    try:
        import_module("k2")
    except ImportError as error:
        raise UserError(
            f"k2 does not load ({error}); run utils/setup.sh cuda, or choose the engine numba"
        ) from None
    return device
