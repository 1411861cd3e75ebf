"""The suite for a GPU: it checks the kernel and the pointer model against the CPU, and times each.

It makes its own input, so it needs no corpus, language model or network. A result that differs is an error.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from argmine._support.devices import choose_device
from argmine.kernel import FactoredSequenceKernel
from argmine.kernel.backends import choose
from argmine.kernel.backends.recurrence import Recurrence
from argmine.kernel.packing import pack
from argmine.pointer import Settings as PointerSettings
from argmine.pointer.batches import Table, Vocabulary
from argmine.pointer.engines import Engine, TorchEngine, new_network
from argmine.pointer.fast.cpu import CpuEngine
from argmine.pointer.fast.cuda import CudaEngine
from argmine_papers.bench.inputs import generated_sentences, training_passages
from argmine_papers.bench.kernel import cells_of
from argmine_papers.bench.measuring import Entry, Measurement, entry, largest_difference, measure
from argmine_papers.bench.torch_kernel import gram_matrix

SENTENCES = 35_000
LAUNCH_SETTINGS = {"threads": (64, 128, 256), "strip_registers": (32, 64, 128), "rows": (256, 1024, 4096)}
LAUNCH = "Launch settings"  # begins the names of those entries
_INSTRUCTIONS_PER_CELL = 9  # at order 2: three comparisons, two weighted additions, three for the sums, and the total
_MULTIPLY_ADDS = """
extern "C" __global__ void multiply_adds(float* out, float k) {
    float a[8] = {1, 2, 3, 4, 5, 6, 7, float(threadIdx.x)};
    for (int round = 0; round < 1024; ++round) {
#pragma unroll
        for (int j = 0; j < 256; ++j) a[j % 8] = a[j % 8] * k + k;
    }
    out[threadIdx.x] = a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7];
}"""


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's entries, each with the name of the GPU."""
    backend: Any = choose("cupy")[1]
    device = choose_device("cuda")
    # On a small card or host, take as many sentences as fit: 8 bytes a pair, 4 for the GPU's sums, and some to spare.
    room = min(backend.device.free_bytes(), _host_memory())
    sentences = generated_sentences(40 if quick else min(SENTENCES, math.isqrt(room // 16) // 1000 * 1000))
    ceiling = _multiply_adds_per_second(backend.device.arrays) / _INSTRUCTIONS_PER_CELL
    for part in (
        _kernel_against_cpu(sentences, ceiling),
        _kernel_against_torch("small", sentences[:3000], device),
        _kernel_against_torch("large", sentences[::2], device),
        _launch_settings(backend, sentences, ceiling),
        _pointer(32 if quick else 1265, device),
    ):
        yield from (each | {"gpu": backend.device.name} for each in part)


def _host_memory() -> float:
    """The bytes that the host has free; without psutil, half of all that it has."""
    if find_spec("psutil"):
        import psutil

        return psutil.virtual_memory().available
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 if os.name == "posix" else math.inf


def _multiply_adds_per_second(cupy: Any) -> float:
    """What the card does in float32 when it does nothing else."""
    kernel, out, blocks = cupy.RawKernel(_MULTIPLY_ADDS, "multiply_adds"), cupy.zeros(256, np.float32), 2**14

    def launch() -> float:
        kernel((blocks,), (len(out),), (out, np.float32(0.5)))
        return out[0].item()

    launch()
    return blocks * len(out) * 1024 * 256 / measure(launch, 5).seconds


def _on_device(sentences: list) -> Any:
    matrix = FactoredSequenceKernel(backend="cupy")(sentences, on_device=True)
    matrix[0, 0].item()  # waits for the GPU
    return matrix


def _kernel_against_cpu(sentences: list, ceiling: float) -> Iterator[Entry]:
    """The CPU would take minutes for the whole matrix, so it computes every third row and column, a ninth of it."""
    some, on_cpu = sentences[::3], FactoredSequenceKernel(backend="numba")
    with patch.dict(os.environ, NUMBA_NUM_THREADS="2"):
        on_cpu(some[:20])
        cpu = measure(lambda: on_cpu(some))
    cpu = cpu._replace(seconds=cpu.seconds * cells_of(sentences) / cells_of(some))
    ways: dict[str, Any] = {"left on the GPU": _on_device, "copied back": FactoredSequenceKernel(backend="cupy")}
    for where, work in ways.items():
        work(some[:20])
        gpu = measure(partial(work, sentences), 3)
        rows = gpu.result[::300, ::3].tolist()
        gpu = gpu._replace(result=None)  # two whole matrices may not fit
        yield entry(
            f"Gram matrix, {where}",
            gpu,
            "our CPU back end on two cores",
            cpu,
            f"{len(sentences):,} generated sentences; for the baseline {len(some):,}, scaled by cells",
            largest_difference=largest_difference(rows, cpu.result[::100], 1e-4),
            cells_per_second=cells_of(sentences) / gpu.seconds,
            ceiling_cells_per_second=ceiling,
        )


def _kernel_against_torch(size: str, sentences: list, device: torch.device) -> Iterator[Entry]:
    def in_torch() -> torch.Tensor:
        matrix = gram_matrix(FactoredSequenceKernel(), sentences, device)
        matrix[0, 0].item()
        return matrix

    ours, theirs = measure(lambda: _on_device(sentences), 5), measure(in_torch, 3)
    difference = largest_difference(ours.result[::50].tolist(), theirs.result[::50].tolist(), 1e-4)
    torch.cuda.empty_cache()  # CuPy cannot use what torch keeps
    source = f"{len(sentences):,} generated sentences"
    name = f"A {size} Gram matrix, left on the GPU"
    yield entry(name, ours, "batched torch", theirs, source, largest_difference=difference)


def _launch_settings(default: Any, sentences: list, ceiling: float) -> Iterator[Entry]:
    """Change one setting at a time. The time is that from the packed sequences to the matrix on the GPU."""
    (x,) = pack([sentences], (1, 1, 1))
    recurrence, scale = Recurrence(1, (1, 1, 1), (1, 1), np.float32), np.ones(len(x))

    def timed(backend: Any) -> Measurement:
        backend.diagonal(recurrence, x)  # compiles
        return measure(lambda: backend.matrix(recurrence, x, x, scale, scale, True)[-1].tolist(), 3)

    theirs, source = timed(default), f"{len(sentences):,} generated sentences"
    from_lists = measure(lambda: _on_device(sentences)[0, 0].item(), 3)
    rates = {"cells_per_second": cells_of(sentences) / theirs.seconds, "ceiling_cells_per_second": ceiling}
    yield entry("Gram matrix from packed sequences", theirs, "from Python lists", from_lists, source, **rates)
    for name, values in LAUNCH_SETTINGS.items():
        for value in (value for value in values if value != getattr(default, name)):
            ours = timed(replace(default, **{name: value}))
            largest_difference(ours.result, theirs.result, 1e-5 * max(theirs.result))
            yield entry(f"{LAUNCH}: {name} = {value}", ours, f"{name} = {getattr(default, name)}", theirs, source)


def _pointer(count: int, device: torch.device) -> Iterator[Entry]:
    passages, source = training_passages(count, real=False)
    random, settings = np.random.default_rng(0), PointerSettings(min_count=4)
    vocabulary = Vocabulary.of(passages, settings)
    table = Table(passages, vocabulary, settings)
    batches = table.batches(np.arange(count), settings.batch_size)
    networks = [new_network(settings, table.features.shape[1], len(vocabulary.types)) for _ in range(3)]
    on_gpu = [CudaEngine(networks[0], table, str(device)), TorchEngine(networks[1], table, str(device))]
    engines = [*on_gpu, CpuEngine(networks[2], table)]

    def epoch(engine: Engine) -> Measurement:
        return measure(lambda: [engine.step(batch, random) for batch in batches], 3)

    with threadpool_limits(1):
        losses = [[each.step(batch, np.random.default_rng(0)) for batch in batches[:10]] for each in engines]
        ours, *others = map(epoch, engines)
    baselines = ("plain torch on the GPU", "our CPU engine on one core")
    for baseline, theirs, their_losses in zip(baselines, others, losses[1:], strict=True):
        difference = largest_difference(losses[0], their_losses, 1e-3)
        yield entry("Training epoch of the joint model", ours, baseline, theirs, source, largest_difference=difference)
