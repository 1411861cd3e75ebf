"""A process of its own for reading PDFs and workbooks, which ends when a file passes a limit.

A small file can unpack to any size, and the libraries have no limits. The process stays for the next file. It is sent
a line with a function's name and a file's length and then the file, and answers with a line of JSON.
"""

import atexit
import json
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any, NoReturn

from argmine.errors import InputError

MAX_MEMORY = 512 * 2**20  # beyond the file's own size
MAX_PAGE_SECONDS = 10  # of processor time
MAX_SECONDS = 120

_ONE_AT_A_TIME = threading.Lock()


def run(function: str, data: bytes) -> list[Any]:
    """Return what a generator, named as ``module:function``, yields when it is given a file's content and a `Watch`."""
    with _ONE_AT_A_TIME:
        process, answer = _process(os.getpid()), {}
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError, ValueError):  # the process has crashed
                process.stdin.write(b"%b %d\n%b" % (function.encode(), len(data), data))
                process.stdin.flush()
                answer = json.loads(process.stdout.readline())
        finally:
            if "results" not in answer:
                _process.cache_clear()
                _end(process)
    if "results" not in answer:
        raise InputError(answer.get("refusal", "it is damaged, or unpacks to more than the memory holds"))
    return answer["results"]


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
    while request := sys.stdin.buffer.readline().decode():
        function, length = request.split()
        data = sys.stdin.buffer.read(int(length))
        watch = Watch(MAX_MEMORY + len(data))
        watch.start()
        try:
            results = ",".join(map(json.dumps, resolve_name(function)(data, watch)))
        except InputError as error:
            _refuse(str(error))
        watch.finished.set()
        with suppress(BrokenPipeError):
            print(f'{{"results": [{results}]}}', flush=True)


def _refuse(reason: str) -> NoReturn:
    with suppress(BrokenPipeError):
        print(json.dumps({"refusal": reason}), flush=True)
    os._exit(0)  # from either thread, and even while a library is at work


class Watch(threading.Thread):
    """Ends the process if it passes the limit of memory or time before `finished` is set."""

    def __init__(self, memory: int) -> None:
        super().__init__(daemon=True)
        self.memory, self.finished = memory, threading.Event()
        self.deadline, self.page_deadline = time.process_time() + MAX_SECONDS, math.inf

    def timing(self, document: Iterable[Any]) -> Iterator[Any]:
        """Yield the pages of a PDF, each with its own time limit, and free each one after use."""
        for page in document:
            self.page_deadline = time.process_time() + MAX_PAGE_SECONDS
            yield page
            page.close()

    def run(self) -> None:
        import psutil

        while not self.finished.wait(0.02):
            if psutil.Process().memory_info().rss > self.memory:
                _refuse(f"it unpacks to more than the limit of {MAX_MEMORY >> 20} MB; split it")
            if time.process_time() > min(self.deadline, self.page_deadline):
                _refuse(f"it takes over the limit of {MAX_PAGE_SECONDS} s a page or {MAX_SECONDS} s in all; split it")
