"""The three back ends that compute the kernel, and the choice among them."""

from functools import cache

import numpy as np

from argmine.errors import InputError, UnavailableError
from argmine.kernel.backends.recurrence import Backend, Recurrence
from argmine.kernel.packing import pack

# From the fastest to the slowest, each with what it needs.
_REMEDIES = {
    "cupy": "It needs an NVIDIA GPU with its driver, and one CuPy: if you have none, install the `gpu` extra.",
    "numba": "It needs numba: run `pip install numba`.",
    "numpy": "It needs SciPy: run `pip install scipy`.",
}


def _start(name: str) -> Backend:
    if name == "cupy":
        from argmine.kernel.backends.cupy import CudaDevice, CupyBackend

        # Without a GPU, CuPy imports and accepts any source. Only a launch shows whether it works.
        return _tried(CupyBackend(CudaDevice()))
    if name == "numba":
        from argmine.kernel.backends.numba import NumbaBackend

        # Its inner loop is generated through numba's internals, which a new version may change.
        return _tried(NumbaBackend())
    from argmine.kernel.backends.numpy import NumpyBackend

    return NumpyBackend()


def _tried(backend: Backend) -> Backend:
    """Compute one value, with the paper's order and number of factors so that the compiled code is used again."""
    (sequence,) = pack([[[(1, 1, 1), (2, 2, 2)]]], [1, 1, 1])
    if backend.diagonal(Recurrence(1, (1, 1, 1), (1, 1), np.float32), sequence) != 3 + 3 + 3 * 3:
        raise RuntimeError("a trial gave a wrong value")
    return backend


@cache
def _probe(name: str) -> Backend | str:
    """The back end, or the reason why it cannot run."""
    try:
        return _start(name)
    except Exception as error:  # drivers and compilers fail in many ways, and each means the same here
        first_words = next((line for line in str(error).splitlines() if any(map(str.isalpha, line))), "")
        return f"{type(error).__name__}: {first_words.rstrip('.')}"


def choose(name: str) -> tuple[str, Backend]:
    """Return the back end of that name or, for "auto", the fastest that works, together with its name."""
    if name not in ("auto", *_REMEDIES):
        raise InputError(f"backend={name!r}; choose from auto, {', '.join(_REMEDIES)}")
    for candidate in _REMEDIES if name == "auto" else [name]:
        if not isinstance(outcome := _probe(candidate), str):
            return candidate, outcome
    raise UnavailableError(f"The {candidate} back end cannot run here ({outcome}). {_REMEDIES[candidate]}")


def explain_backends() -> str:
    """Say which back end "auto" picks, and what stands in the way of each that does not work.

    Examples
    --------
    >>> print(explain_backends())  # doctest: +ELLIPSIS
    auto picks ..., the first of these that works:
    ...
      numpy: works
    """
    lines = [f"auto picks {choose('auto')[0]}, the first of these that works:"]
    for name, remedy in _REMEDIES.items():
        outcome = _probe(name)
        lines.append(f"  {name}: " + (f"{outcome}. {remedy}" if isinstance(outcome, str) else "works"))
    return "\n".join(lines)
