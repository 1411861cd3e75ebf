"""The benchmark of growth: `argmine parse` on a folder of 400 essays and on one of 4,000."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import torch

from argmine._support.devices import choose_device
from argmine.errors import ArgmineError
from argmine_papers.bench.inputs import essay_texts
from argmine_papers.bench.measuring import Entry, Measurement, entry
from argmine_tool.parser.settings import SHIPPED


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's one entry."""
    yield growth(SHIPPED / "essays", "the shipped parser", quick)


def processor() -> str:
    """Say what torch computes on."""
    if choose_device("auto").type == "cuda":
        return torch.cuda.get_device_name()
    return f"{torch.get_num_threads()} thread(s)"


def growth(model: Path, about: str, quick: bool) -> Entry:
    """Time a parser on a large folder, against ten times its time on a tenth of it."""
    few = 2 if quick else 400
    texts, source = essay_texts(few, real=not quick)
    small, large = _parse_folder(model, texts), _parse_folder(model, 10 * texts)
    return entry(
        f"Folder of {10 * few:,} essays, with {about}",
        large,
        f"{few:,} essays, times ten",
        small._replace(seconds=10 * small.seconds),
        f"ten copies of {source}, {processor()}",
        words_per_second=10 * sum(len(text.split()) for text in texts) / large.seconds,
    )


def _parse_folder(model: Path, texts: list[str]) -> Measurement:
    """The time from when the command has loaded the model to its last output, and its whole peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number:05}.txt").write_text(text, "utf-8")
        # A first text of a batch's length, and without a word, comes out as soon as the command is ready.
        Path(folder, "!.txt").write_text(" " * 500_000)
        command = [sys.executable, "-m", "argmine", "parse", folder, "--model", str(model)]
        times, resident = [], [0]
        with psutil.Popen(command, stdout=subprocess.PIPE) as process:
            for _ in process.stdout:
                times.append(time.perf_counter())
                with suppress(psutil.NoSuchProcess):
                    resident.append(process.memory_info().rss)
        if process.returncode or len(times) != 1 + len(texts):
            raise ArgmineError("`argmine parse` failed in the benchmark")
    return Measurement(times[-1] - times[0], max(resident) / 1e6, None)
