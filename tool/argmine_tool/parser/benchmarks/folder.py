"""The benchmarks of `argmine parse` on a folder: two cores against one, and ten times as many texts."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from argmine._support.host import thread_count
from argmine.errors import ArgmineError, notify
from argmine_papers.bench.inputs import essay_texts
from argmine_papers.bench.measuring import Entry, Measurement, check_equal, entry
from argmine_tool.parser.benchmarks.inputs import ARGMINE, parser_folder, words
from argmine_tool.parser.loading import load


class Command(NamedTuple):
    """What one `argmine parse` cost."""

    parsing: Measurement  # from when the parser is loaded to the last output, with the whole peak memory
    seconds: float  # from start to end


def entries(quick: bool) -> Iterator[Entry]:
    """Yield the suite's two entries."""
    with parser_folder(tiny=True) as tiny, parser_folder(tiny=False) as default:
        if thread_count() > 1:
            yield _two_cores(tiny if quick else default, *essay_texts(2 if quick else 150, real=not quick))
        else:
            notify("there is one core, so the comparison with two is left out")
        # A large encoder costs the same for every essay, and would hide any growth in the rest.
        yield _growth(tiny, *essay_texts(2 if quick else 200, real=not quick))


def _two_cores(model: Path, texts: list[str], source: str) -> Entry:
    load(model, device="cpu")  # fills the cache of encoders
    one, two = (parse_folder(model, texts, cores) for cores in (1, 2))
    check_equal(two.parsing.result, one.parsing.result)
    return entry(
        "Parsing a folder on two cores",
        two.parsing,
        "one core",
        one.parsing,
        source,
        words_per_second=words(texts) / two.parsing.seconds,
        speedup_with_start=one.seconds / two.seconds,
    )


def _growth(model: Path, texts: list[str], source: str) -> Entry:
    small, large = (parse_folder(model, copies * texts, cores=1).parsing for copies in (1, 10))
    return entry(
        f"Folder of {10 * len(texts):,} essays, with a tiny encoder",
        large,
        f"{len(texts):,} essays, times ten",
        small._replace(seconds=10 * small.seconds),
        f"ten copies of {source}, one core",
    )


def parse_folder(model: Path, texts: list[str], cores: int) -> Command:
    """Run the command on so many cores. The measurement's result is the lines that it printed."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number:05}.txt").write_text(text, "utf-8")
        # A first text of a batch's length, and without a word, comes out as soon as the command is ready.
        Path(folder, "!.txt").write_text(" " * 500_000)
        command = [*ARGMINE, "parse", folder, "--model", str(model), "--device", "cpu"]
        threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(cores))
        started, times, lines, resident = time.perf_counter(), [], [], [0]
        with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | threads) as process:
            if hasattr(process, "cpu_affinity"):  # macOS has no such thing
                process.cpu_affinity(process.cpu_affinity()[:cores])
            for line in process.stdout:
                times.append(time.perf_counter())
                lines.append(line)
                with suppress(psutil.NoSuchProcess):
                    resident.append(process.memory_info().rss)
        if process.returncode or len(lines) != 1 + len(texts):
            raise ArgmineError("`argmine parse` failed in the benchmark")
        return Command(Measurement(times[-1] - times[0], max(resident) / 1e6, lines), time.perf_counter() - started)
