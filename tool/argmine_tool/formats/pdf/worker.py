"""PDFium in a process of its own, which ends when a file passes a limit.

A small PDF can unpack to any size, and PDFium has no limits. The process stays for the next file. It is sent a line
with a file's length and then the file, and answers with a line of JSON.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import Any, NoReturn, Self

from argmine.errors import InputError

MAX_MEMORY = 512 * 2**20  # beyond the file's own size
MAX_CHARACTERS = 5_000_000
MAX_PAGE_SECONDS = 10  # of processor time
MAX_SECONDS = 120

_ONE_AT_A_TIME = threading.Lock()


def pages_of(data: bytes) -> list[dict[str, Any]]:
    """Return what `extraction.read_page` finds on each page."""
    with _ONE_AT_A_TIME:
        process, answer = _process(os.getpid()), {}
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError, ValueError):  # PDFium has crashed
                process.stdin.write(b"%d\n%b" % (len(data), data))
                process.stdin.flush()
                answer = json.loads(process.stdout.readline())
        finally:
            if "pages" not in answer:
                _process.cache_clear()
                _end(process)
    if "pages" not in answer:
        raise InputError(answer.get("refusal", "it is damaged, or unpacks to more than the memory holds"))
    return answer["pages"]


@cache
def _process(_parent: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"]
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
    from pypdfium2 import PdfDocument, PdfiumError

    from argmine_tool.formats.pdf.extraction import read_page

    while length := sys.stdin.buffer.readline():
        data = sys.stdin.buffer.read(int(length))
        try:
            with _Watch(MAX_MEMORY + len(data)) as watch, PdfDocument(data) as document:
                counts = accumulate(page.get_textpage().count_chars() for page in watch.timing(document))
                if any(count > MAX_CHARACTERS for count in counts):
                    _refuse(f"it has more than the limit of {MAX_CHARACTERS:,} characters; split it")
                pages = [json.dumps(read_page(page)) for page in watch.timing(document)]
        except PdfiumError as error:
            if "password" in str(error):
                _refuse("it is locked with a password; save a copy without one")
            _refuse(f"it is not a PDF, or it is damaged ({error})")
        with suppress(BrokenPipeError):
            print(f'{{"pages": [{",".join(pages)}]}}', flush=True)


def _refuse(reason: str) -> NoReturn:
    with suppress(BrokenPipeError):
        print(json.dumps({"refusal": reason}), flush=True)
    os._exit(0)  # from either thread, and even while PDFium is at work


class _Watch(threading.Thread):
    """Ends the process if, inside a ``with`` block, it passes the limit of memory or time."""

    def __init__(self, memory: int) -> None:
        super().__init__(daemon=True)
        self.memory, self.finished = memory, threading.Event()
        self.began = self.page_began = time.process_time()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finished.set()

    def timing(self, document: Iterable[Any]) -> Iterator[Any]:
        """Yield the pages, each with its own time, and free each one after use."""
        for page in document:
            yield page
            page.close()
            self.page_began = time.process_time()

    def run(self) -> None:
        import psutil

        while not self.finished.wait(0.02):
            if psutil.Process().memory_info().rss > self.memory:
                _refuse(f"it unpacks to more than the limit of {MAX_MEMORY >> 20} MB; split it")
            if time.process_time() > min(self.page_began + MAX_PAGE_SECONDS, self.began + MAX_SECONDS):
                _refuse(
                    f"it takes more than the limit of {MAX_PAGE_SECONDS} s a page or {MAX_SECONDS} s in all; split it"
                )
