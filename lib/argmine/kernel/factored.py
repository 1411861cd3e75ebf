"""The kernel as an object."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import psutil

from argmine.errors import InputError, UnavailableError
from argmine.kernel.backends import choose
from argmine.kernel.packing import Packed, Sequences, pack
from argmine.kernel.recurrence import Backend, Recurrence
from argmine.kernel.threads import spread

_LONGEST_IN_SINGLE_PRECISION = 512
_CELLS_A_TASK = 2**16


@dataclass(frozen=True)
class FactoredSequenceKernel:
    """The similarity of two sequences as a sum over their common subsequences (Rooney et al., Equations 1 to 5).

    A sequence is a list of tokens, and a token is a tuple with one value for each weight.

    n              the longest subsequence that counts
    decay          λ, in (0, 1]
    weights        w_d, one for each factor
    normalize      divide by sqrt(k(x, x) k(y, y)); a sequence with no subsequence that counts then gives 0
    backend        `auto`, `cupy`, `numba` or `numpy`
    form           `span` pays λ for each position that a subsequence spans (Equation 4), `gap` for each that it skips
    order_weights  μ_1 to μ_n; all 1 if not given
    """

    n: int = 2
    decay: float = 1.0
    weights: Sequence[float] = (1, 1, 1)
    normalize: bool = True
    backend: str = "auto"
    form: str = "span"
    order_weights: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.n, Integral) or self.n < 1:
            raise InputError(f"n={self.n!r}, but it must be a positive integer")
        if not 0 < self.decay <= 1:
            raise InputError(f"decay={self.decay!r}, but it must be above 0 and at most 1")
        if self.form not in ("span", "gap"):
            raise InputError(f"form={self.form!r}; choose from span, gap")
        for name in ("weights", "order_weights"):
            if (given := getattr(self, name)) is not None:
                values = np.asarray(given, float)
                if values.ndim != 1 or not (np.isfinite(values).all() and (values >= 0).all() and values.any()):
                    raise InputError(f"{name}={given!r}, but they must be numbers, none negative and not all zero")
                object.__setattr__(self, name, tuple(given))
        if self.order_weights is not None and len(self.order_weights) != self.n:
            raise InputError(f"there are {len(self.order_weights)} order_weights, but n={self.n} needs one an order")
        choose(self.backend)

    @property
    def backend_name(self) -> str:
        """The back end in use; `explain_backends()` says why."""
        return choose(self.backend)[0]

    def __call__(self, X: Sequences, Y: Sequences | None = None) -> np.ndarray:
        """The matrix (len(X), len(Y)) of kernels, in float64; without Y, the Gram matrix of X."""
        packed = pack([X] if Y is None or Y is X else [X, Y], self.weights)
        x, y = packed[0], packed[-1]
        check_memory(len(x.inverse), len(y.inverse), "Compute it a block of rows at a time.")
        out = np.empty((len(x.inverse), len(y.inverse)))
        backend = choose(self.backend)[1]
        for recurrence, scale in self._attempts(packed) if out.size else ():
            backend.fill(recurrence, x, y, out)
            if not self.normalize:
                x_scale = y_scale = np.full(max(out.shape), scale**0.5)
            elif x is y:
                x_scale = y_scale = _inverse_root(out[x.rows, np.arange(len(x))])
            else:
                x_scale, y_scale = (_inverse_root(backend.diagonal(recurrence, each)) for each in packed)
            if _unpack(out, x, y, x_scale, y_scale):
                break
        return out

    def diag(self, X: Sequences) -> np.ndarray:
        """The diagonal (len(X),) of the Gram matrix."""
        (x,) = pack([X], self.weights)
        backend: Backend = choose(self.backend)[1]
        for recurrence, scale in self._attempts([x]) if len(x) else ():
            values = backend.diagonal(recurrence, x)[x.inverse]
            if np.isfinite(values).all() and (self.normalize or np.isfinite(values * scale).all()):
                return (values > 0).astype(float) if self.normalize else values * scale
        return np.zeros(0)

    def _attempts(self, packed: list[Packed]) -> Iterator[tuple[Recurrence, float]]:
        """The recurrence, and the factor taken out of it, in each precision worth a try; then the failure."""
        heaviest = max(self.weights)
        step = heaviest * (self.decay**2 if self.form == "span" else 1)
        with np.errstate(divide="ignore", over="ignore"):
            logs = np.log(self.order_weights or np.ones(self.n)) + np.arange(1, self.n + 1) * np.log(step)
            coefficients, scale = np.exp(logs - logs.max()), float(np.exp(logs.max()))
        weights = tuple(weight / heaviest for weight in self.weights if weight)
        longest = max(each.lengths[-1] for each in packed)
        mild = longest <= _LONGEST_IN_SINGLE_PRECISION and coefficients[np.isfinite(logs)].min() > 1e-20
        for precision in (np.float32, np.float64) if mild else (np.float64,):
            yield Recurrence(self.decay, weights, tuple(coefficients), precision), scale
        raise InputError(
            f"the kernel overflows double precision at n={self.n} on {longest} tokens; lower n, decay or the weights"
        )


def check_memory(rows: int, columns: int, remedy: str) -> None:
    needed, free = 8 * rows * columns, psutil.virtual_memory().available
    if needed > free:
        raise UnavailableError(
            f"A {rows:,} x {columns:,} kernel matrix takes {needed / 1e9:,.1f} GB, but {free / 1e9:.1f} GB are free. "
            + remedy
        )


def _inverse_root(diagonal: np.ndarray) -> np.ndarray:
    """Zero for an empty sequence, and NaN where the diagonal overflowed, so that the overflow is seen."""
    with np.errstate(divide="ignore"):
        return np.where(np.isfinite(diagonal), np.where(diagonal > 0, diagonal**-0.5, 0), np.nan)


def _unpack(out: np.ndarray, x: Packed, y: Packed, x_scale: np.ndarray, y_scale: np.ndarray) -> bool:
    """Scale, and restore the given order and the duplicates, in place. Returns whether all values are finite."""
    step, column_scale = max(1, _CELLS_A_TASK // out.shape[1]), y_scale[y.inverse]
    overflows = []

    @np.errstate(over="ignore", invalid="ignore")
    def finish(top: int) -> None:
        rows = x.rows[top : top + step]
        block = out[rows, : len(y)].take(y.inverse, axis=1)
        block *= x_scale[top : top + len(rows), None] * column_scale
        overflows.append(not np.isfinite(block.max()))
        out[rows] = block

    spread(finish, range(0, len(x), step))
    for row in np.flatnonzero(x.rows[x.inverse] != np.arange(len(out))):
        out[row] = out[x.rows[x.inverse[row]]]
    return not any(overflows)
