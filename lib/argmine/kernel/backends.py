"""Which back ends work on this machine, and why the others do not."""

from functools import cache

import numpy as np

from argmine.errors import InputError, UnavailableError
from argmine.kernel.numpy_backend import NumpyBackend
from argmine.kernel.packing import pack
from argmine.kernel.recurrence import Backend, Recurrence

_REMEDIES = {
    "cupy": "It needs an NVIDIA GPU with its driver, and CuPy: build environment-gpu.yml, or install the `gpu` extra.",
    "numba": "It needs numba: run `pip install numba`.",
    "numpy": "",
}


def _start(name: str) -> Backend:
    if name == "cupy":
        from argmine.kernel.cupy_backend import CupyBackend, cuda_device

        # CuPy imports, and accepts any source, without a GPU. Only a launch tells.
        backend = CupyBackend(cuda_device())
        if backend.diagonal(Recurrence(1, (1,), (1, 1), np.float32), pack([["ab"]], [1])[0]) != 3:
            raise RuntimeError("a trial launch gave a wrong value")
        return backend
    if name == "numba":
        from argmine.kernel.numba_backend import NumbaBackend

        return NumbaBackend()
    return NumpyBackend()


@cache
def _probe(name: str) -> Backend | str:
    try:
        return _start(name)
    except Exception as error:  # drivers and compilers fail in many ways, and each means the same here
        first_words = next((line for line in str(error).splitlines() if any(map(str.isalpha, line))), "")
        return f"{type(error).__name__}: {first_words.rstrip('.')}"


def choose(name: str) -> tuple[str, Backend]:
    """The back end of that name or, for `auto`, the fastest that works."""
    if name not in ("auto", *_REMEDIES):
        raise InputError(f"backend={name!r}; choose from auto, {', '.join(_REMEDIES)}")
    for candidate in _REMEDIES if name == "auto" else [name]:
        if not isinstance(outcome := _probe(candidate), str):
            return candidate, outcome
    raise UnavailableError(f"The {name} back end cannot run here ({outcome}). {_REMEDIES[name]} Or use backend='auto'.")


def explain_backends() -> str:
    """Say which back end `auto` picks, and what stands in the way of each that does not work."""
    lines = [f"auto picks {choose('auto')[0]}, the first of these that works:"]
    for name, remedy in _REMEDIES.items():
        outcome = _probe(name)
        lines.append(f"  {name}: " + (f"{outcome}. {remedy}" if isinstance(outcome, str) else "works"))
    return "\n".join(lines)
