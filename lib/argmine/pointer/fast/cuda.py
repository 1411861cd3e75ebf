"""The training step on a GPU, recorded once as a CUDA graph and then replayed.

A step is hundreds of small kernels, and launching them one by one takes longer than running them. A graph needs fixed
shapes, so each batch is laid into a frame that has a fixed number of places for passages of each length. The spare
places hold passages without labels, which the loss ignores.
"""

from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from argmine.pointer.batches import NO_LABEL, Batch, Table
from argmine.pointer.engines import TorchEngine, dropout_mask
from argmine.pointer.network import Network


class Frame:
    """A packed batch of fixed shape, with room for nearly every batch of a table."""

    def __init__(self, table: Table, batch_size: int) -> None:
        counts = np.bincount(table.lengths)
        expected = counts * batch_size / counts.sum()
        self.room = np.minimum(counts, np.ceil(expected + 4 * np.sqrt(expected)).astype(int))  # by length
        places = [np.flatnonzero(table.lengths == length)[:room] for length, room in enumerate(self.room)]
        self.batch = table.batch(np.concatenate(places))

    def places(self, batch: Batch) -> np.ndarray | None:
        """Return the row of the frame that each row of a batch takes, or None if the batch does not fit."""
        if (np.bincount(batch.lengths, minlength=len(self.room)) > self.room).any():
            return None
        # Both are sorted longest first. A passage keeps its rank among those of its length.
        rank = np.arange(len(batch.lengths)) - np.searchsorted(-batch.lengths, -batch.lengths)
        place = np.searchsorted(-self.batch.lengths, -batch.lengths) + rank
        return self.batch.starts[batch.step] + place[batch.passage]

    def fill(self, batch: Batch, places: np.ndarray) -> np.ndarray:
        """Return [4, N]: each frame row's row in the table, type, head, and row in the batch."""
        filled = np.full((4, len(self.batch.rows)), NO_LABEL)
        filled[0], filled[3] = self.batch.rows, 0
        filled[:, places] = batch.rows, batch.types, batch.heads, np.arange(len(places))
        return filled


class CudaEngine(TorchEngine):
    """`TorchEngine`, with its step replayed from a graph. The rare batch that does not fit takes the plain step."""

    def __init__(self, network: Network, table: Table, device: str) -> None:
        super().__init__(network, table, device)
        self._frame = Frame(table, network.settings.batch_size)
        shape = self._frame.batch
        self._filled = torch.as_tensor(self._frame.fill(shape, np.arange(len(shape.rows))), device=device)
        self._batch: Any = SimpleNamespace(  # a Batch on the device, since a graph cannot read the host's arrays
            sizes=shape.sizes,
            passage=torch.as_tensor(shape.passage, device=device),
            candidates=torch.as_tensor(shape.candidates, device=device),
            types=self._filled[1],
            heads=self._filled[2],
        )
        self._masks: list[tuple[Tensor, float]] = []  # with its drop rate, in the order of use

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        places = self._frame.places(batch)
        if places is None:
            return super().step(batch, random)
        with torch.cuda.device(self._filled.device):
            graph, loss = self._recording
            self._filled.copy_(torch.from_numpy(self._frame.fill(batch, places)), non_blocking=True)
            for mask, rate in self._masks:
                drawn = dropout_mask((len(places), mask.shape[1]), rate, random)
                mask[: len(places)].copy_(torch.from_numpy(drawn), non_blocking=True)
            graph.replay()
        return loss.item()

    @cached_property
    def _recording(self) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        """The graph of one step, and the tensor that it leaves the loss in."""

        def new_mask(x: Tensor, rate: float) -> Tensor:
            self._masks.append((torch.zeros_like(x), rate))
            return self._masks[-1][0]

        adam, graph, stream = self._adam, torch.cuda.CUDAGraph(), torch.cuda.Stream()
        rows, _, _, rows_in_batch = self._filled
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self._backward(self.features[rows], self._batch, new_mask)  # the libraries' set-up cannot be recorded
            self.network.zero_grad()
        masks = (mask for mask, _ in self._masks)
        with torch.cuda.graph(graph, stream=stream):
            loss = self._backward(self.features[rows], self._batch, lambda *_: next(masks)[rows_in_batch])
            adam.step(self.network.settings.learning_rate)
        return graph, loss
