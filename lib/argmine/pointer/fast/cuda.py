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

from argmine.pointer.batches import NO_LABEL, Batch, Table
from argmine.pointer.engines import TorchEngine
from argmine.pointer.network import Network


class Frame:
    """A packed batch of fixed shape, with room for nearly every batch of a table."""

    def __init__(self, table: Table, batch_size: int) -> None:
        counts = np.bincount(table.lengths)
        expected = counts * batch_size / counts.sum()
        self.room = np.minimum(counts, np.ceil(expected + 4 * np.sqrt(expected)).astype(int))  # by length
        places = [np.flatnonzero(table.lengths == length)[:room] for length, room in enumerate(self.room)]
        self.batch = table.batch(np.concatenate(places))

    def fill(self, batch: Batch) -> np.ndarray | None:
        """Return the rows, types and heads [3, N] that lay a batch into the frame, or None if it does not fit."""
        if (np.bincount(batch.lengths, minlength=len(self.room)) > self.room).any():
            return None
        # Both are sorted longest first. A passage keeps its rank among those of its length.
        rank = np.arange(len(batch.lengths)) - np.searchsorted(-batch.lengths, -batch.lengths)
        place = np.searchsorted(-self.batch.lengths, -batch.lengths) + rank
        filled = np.full((3, len(self.batch.rows)), NO_LABEL)
        filled[0] = self.batch.rows
        filled[:, self.batch.starts[batch.step] + place[batch.passage]] = batch.rows, batch.types, batch.heads
        return filled


class CudaEngine(TorchEngine):
    """`TorchEngine`, with its step replayed from a graph. The rare batch that does not fit takes the plain step."""

    def __init__(self, network: Network, table: Table, device: str) -> None:
        super().__init__(network, table, device)
        self._frame = Frame(table, network.settings.batch_size)
        shape = self._frame.batch
        self._filled = torch.as_tensor(np.stack([shape.rows, shape.types, shape.heads]), device=device)
        self._batch: Any = SimpleNamespace(  # a Batch on the device, since a graph cannot read the host's arrays
            sizes=shape.sizes,
            passage=torch.as_tensor(shape.passage, device=device),
            candidates=torch.as_tensor(shape.candidates, device=device),
            types=self._filled[1],
            heads=self._filled[2],
        )

    def step(self, batch: Batch, random: np.random.Generator) -> float:
        filled = self._frame.fill(batch)
        if filled is None:
            return super().step(batch, random)
        with torch.cuda.device(self._filled.device):
            graph, loss = self._recording
            torch.cuda.manual_seed(int(random.integers(2**62)))
            self._filled.copy_(torch.from_numpy(filled))
            graph.replay()
        return loss.item()

    @cached_property
    def _recording(self) -> tuple[torch.cuda.CUDAGraph, torch.Tensor]:
        """The graph of one step, and the tensor that it leaves the loss in."""
        adam, graph, stream = self._adam, torch.cuda.CUDAGraph(), torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self._backward()  # the libraries set themselves up on first use, which cannot be recorded
            self.network.zero_grad()
        with torch.cuda.graph(graph, stream=stream):
            loss = self._backward()
            adam.step(self.network.settings.learning_rate)
        return graph, loss

    def _backward(self) -> torch.Tensor:
        links, types = self.network.train()(self.features[self._filled[0]], self._batch)
        loss = self.network.loss(links, types, self._batch)
        loss.backward()
        return loss.detach()
