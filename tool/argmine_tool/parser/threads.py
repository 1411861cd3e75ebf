"""Work for several cores, divided so that no result depends on how many there are.

torch divides each operation among its threads, which wait for each other at its end, and may round differently for
each number of them. Here a thread takes a whole task, and torch computes that on the one thread.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Value = TypeVar("Value")
Task = Callable[[], None]

# A forked process inherits OpenMP's pool but not its threads, and would wait for them for ever.
if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch's operations on the calling thread."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def when_done(jobs: Iterable[tuple[Value, Sequence[Task]]]) -> Iterator[Value]:
    """Yield each job's value, in order, once its tasks have run on as many threads as torch is set to use.

    Jobs are taken only far enough ahead to keep the threads busy. If taking one fails, those before it come out first.
    """
    threads = torch.get_num_threads()
    if threads == 1:
        for value, tasks in jobs:
            for task in tasks:
                task()
            yield value
        return

    pool, pending = ThreadPoolExecutor(threads), deque[tuple[Value, list[Future]]]()

    def oldest() -> Value:
        value, futures = pending.popleft()
        for future in futures:
            future.result()
        return value

    remaining, failure = iter(jobs), None
    try:
        while True:
            try:
                value, tasks = next(remaining)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            pending.append((value, [pool.submit(one_thread()(task)) for task in tasks]))
            while sum(len(futures) or 1 for _, futures in list(pending)[1:]) >= 2 * threads:
                yield oldest()
        while pending:
            yield oldest()
        if failure:
            raise failure
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # torch gives a new thread the number that any thread set last
