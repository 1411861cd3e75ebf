"""What every back end computes.

With m[i,j] the summed weights of the factors in which tokens x_i and y_j agree, and S the decayed sum over all
earlier cells, S(E)[i,j] = sum over a < i, b < j of decay^(i-1-a + j-1-b) E[a,b]:

    E_1 = m        E_p = m * S(E_(p-1))        kernel = sum over p of c_p * sum(E_p)

The compiled back ends nest this as in Horner's rule, so that one sum serves all orders:

    A_n = c_n      A_p = c_p + S(m * A_(p+1))        kernel = sum(m * A_1)

They split S into a running sum C down each column and one along each row. Started from c_p (1 - decay) and c_p, the
two carry the constant c_p at no cost. For each cell and each p < n that leaves three multiply-adds, and no subtraction:

    A_p = decay * A_p + C_p        C_p = (decay * C_p + c_p (1 - decay)^2) + m * A_(p+1)
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from argmine.kernel.packing import Packed


@dataclass(frozen=True)
class Recurrence:
    decay: float
    weights: tuple[float, ...]  # none is zero, and the largest is 1
    coefficients: tuple[float, ...]  # c_1 to c_n; the largest is 1
    precision: type[np.floating]

    def typed(self) -> tuple[np.floating, tuple[np.floating, ...], tuple[np.floating, ...]]:
        real = self.precision
        return real(self.decay), tuple(map(real, self.weights)), tuple(map(real, self.coefficients))


class Backend(Protocol):
    def fill(self, recurrence: Recurrence, x: Packed, y: Packed, out: np.ndarray) -> None:
        """Set out[x.rows[s], t] to the kernel of x[s] and y[t]. If x is y, each pair need be computed only once."""

    def diagonal(self, recurrence: Recurrence, x: Packed) -> np.ndarray:
        """The kernel of each distinct sequence with itself."""


def place(block: np.ndarray, x: Packed, y: Packed, top: int, left: int, out: np.ndarray) -> None:
    """Put the kernels of x[top:] and y[left:] where `Backend.fill` wants them. If x is y, only s <= t is read."""
    bottom, right = top + block.shape[0], left + block.shape[1]
    if x is y and left < bottom:
        s, t = np.nonzero(np.arange(top, bottom)[:, None] <= np.arange(left, right))
        out[x.rows[top + s], left + t] = out[x.rows[left + t], top + s] = block[s, t]
        return
    out[x.rows[top:bottom], left:right] = block
    if x is y:
        out[x.rows[left:right], top:bottom] = block.T
