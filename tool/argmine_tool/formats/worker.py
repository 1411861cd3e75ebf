"""A process of its own for reading PDFs and workbooks, which ends when a file passes a limit.

A small file can unpack to any size, and the libraries have no limits. The process stays for the next file. It is sent
a function's name and a file, and answers with a list of results or with the reason for a refusal, all as pickles.
"""

import atexit
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

from argmine.errors import InputError

MAX_MEMORY = 512 * 2**20  # beyond the file's own size
MAX_PAGE_SECONDS = 10  # of processor time
MAX_SECONDS = 120

_ONE_AT_A_TIME = threading.Lock()
_deadlines: dict[str, float] = {}  # in the worker: the processor time by which the file, and its page, must be read


def run(function: str, data: bytes, kind: str) -> list[Any]:
    """Return what a generator, named as ``module:function``, yields for a file of some `kind`, such as ``PDF``."""
    with _ONE_AT_A_TIME:
        process, answer = _process(os.getpid()), "it is damaged, or unpacks to more than the memory holds"
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # the process has crashed
                pickle.dump((function, data, kind), process.stdin)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
            if isinstance(answer, str):
                raise InputError(answer)
            return answer
        except BaseException:
            _process.cache_clear()
            _end(process)
            raise


@cache
def _process(_parent: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-Wignore", "-c", f"import {__name__} as worker; worker.serve()"]
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    # In a session of its own, so that Ctrl-C reaches only the parent.
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | paths, start_new_session=True
    )
    atexit.register(_end, process)
    return process


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def serve() -> None:
    """Answer for each file, until the parent closes standard input."""
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, data, kind = pickle.load(sys.stdin.buffer)
        _deadlines.update(file=time.process_time() + MAX_SECONDS, page=math.inf)
        finished = threading.Event()
        threading.Thread(target=_watch, args=(MAX_MEMORY + len(data), finished), daemon=True).start()
        try:
            results = list(resolve_name(function)(data))
        except InputError as error:
            _answer(str(error))
        except Exception as error:  # the libraries raise errors of every class on a damaged file
            _answer(f"it is not a {kind}, or is damaged or locked; save a new copy, without a password ({error})")
        finished.set()
        _answer(results)


def _answer(answer: list[Any] | str) -> None:
    with suppress(BrokenPipeError):
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    if isinstance(answer, str):
        os._exit(0)  # from either thread, and even while a library is at work


def _watch(memory: int, finished: threading.Event) -> None:
    import psutil

    while not finished.wait(0.02):
        if psutil.Process().memory_info().rss > memory:
            _answer(f"it unpacks to more than the limit of {MAX_MEMORY >> 20} MB; split it")
        if time.process_time() > min(_deadlines.values()):
            _answer(f"it takes over the limit of {MAX_PAGE_SECONDS} s a page or {MAX_SECONDS} s in all; split it")


def timed(document: Iterable[Any]) -> Iterator[Any]:
    """Yield the pages of a PDF, each with its own time limit, and free each one after use."""
    for page in document:
        _deadlines["page"] = time.process_time() + MAX_PAGE_SECONDS
        yield page
        page.close()
