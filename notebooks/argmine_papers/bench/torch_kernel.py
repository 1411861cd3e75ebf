"""The kernel's recurrence in batched torch operations: the baseline of the CUDA kernel.

This is what one would write without a custom kernel. Sequences are sorted by length and compared in padded blocks,
each pair of blocks once, and the decayed sum S over earlier cells is two matrix products.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from argmine.kernel import FactoredSequenceKernel
from argmine.kernel.packing import PADDING, Sequences, pack

_BLOCK = 256  # sequences; two blocks of 130 tokens take 4.4 GB a table


def gram_matrix(kernel: FactoredSequenceKernel, sequences: Sequences, device: torch.device) -> Tensor:
    """Compute the normalised Gram matrix in the span form with equal order weights, and leave it on the device."""
    (packed,) = pack([sequences], kernel.weights)
    weights = sorted(filter(None, kernel.weights), reverse=True)  # in the order of the packed factors
    codes, starts = packed.tiles(_BLOCK)
    tiles = torch.from_numpy(codes).to(device).tensor_split(starts[1:-1].tolist())  # each [tokens, factors, block]
    sums = torch.empty(len(tiles) * _BLOCK, len(tiles) * _BLOCK, device=device)
    blocks = sums.view(len(tiles), _BLOCK, len(tiles), _BLOCK)
    for i, xs in enumerate(tiles):
        for j, ys in enumerate(tiles[: i + 1]):
            blocks[i, :, j] = block = _block(kernel, weights, xs, ys)
            blocks[j, :, i] = block.T
    given = torch.from_numpy(packed.inverse).to(device)
    scale = sums.diagonal()[given].double().rsqrt().nan_to_num(posinf=0)
    return sums[given][:, given] * scale * scale[:, None]


def _block(kernel: FactoredSequenceKernel, weights: Sequence[float], xs: Tensor, ys: Tensor) -> Tensor:
    def decays(length: int) -> Tensor:
        """[i, a] is decay^(i - 1 - a) where a < i, and 0 elsewhere."""
        position = torch.arange(length, device=xs.device)
        return (kernel.decay ** (position[:, None] - position - 1).clamp(min=0).float()).tril(-1)

    xs = xs.masked_fill(xs == PADDING, PADDING - 1)  # so that padding does not match padding
    m = torch.zeros(len(xs), _BLOCK, _BLOCK, len(ys), device=xs.device)  # [x tokens, xs, ys, y tokens]
    for factor, weight in enumerate(weights):
        m.add_(xs[:, factor, :, None, None] == ys[:, factor].T, alpha=weight * kernel.decay**2)
    ending_here, total = m, m.sum((0, 3))
    for _ in range(kernel.n - 1):
        ending_here = m * (decays(len(xs)) @ (ending_here @ decays(len(ys)).T).flatten(1)).view_as(m)
        total += ending_here.sum((0, 3))
    return total
