"""The choice of the device that a torch model runs on."""

import re
import warnings

import torch

from argmine.errors import InputError, UnavailableError, notify


def choose_device(name: str) -> torch.device:
    """Resolve ``auto``, ``cpu``, ``cuda`` or ``cuda:N`` to a device that works. ``auto`` prefers a GPU."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise InputError(f"there is no device {name!r}; choose from auto, cpu, cuda")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UnavailableError("torch finds no CUDA device; install its CUDA build, or leave the device on auto")
    gpu = torch.device("cuda" if name == "auto" else name)
    try:
        # torch also lists a card that it has no kernels for, or that is busy. Only launching a kernel tells.
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=gpu).add(1).item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        cause = str(error).strip().partition("\n")[0]
        if name != "auto":
            raise UnavailableError(
                f"torch cannot use the GPU ({cause}); choose the device cpu, or install a torch built for this card"
            ) from error
        notify(f"torch cannot use the GPU ({cause}), so the CPU does the work")
        return torch.device("cpu")
    torch.backends.cudnn.allow_tf32 = False  # or an LSTM in float32 would keep only 10 bits of each factor
    return gpu
