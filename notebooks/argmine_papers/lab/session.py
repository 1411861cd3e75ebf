"""One Jupyter kernel that executes notebook after notebook, so that the libraries are imported only once."""

import asyncio
import builtins
import os
import sys
import tempfile
from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

import papermill
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError

from argmine import errors
from argmine.errors import ArgmineError

# What the command line prints as one line. Any other exception in a notebook is a bug, and keeps its traceback.
_EXPECTED = {
    name
    for name, kind in (vars(builtins) | vars(errors)).items()
    if isinstance(kind, type) and issubclass(kind, ArgmineError | OSError)
}
_KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",  # keeps the cells out of the user's IPython history
    # By default Python searches all of torch's and spaCy's objects for cycles, again and again.
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]


class _Manager(AsyncKernelManager):
    """Remembers its latest client, because papermill makes one for each notebook and leaves it open."""

    latest: Any = None

    def client(self, **kwargs: Any) -> Any:
        self.latest = super().client(**kwargs)
        return self.latest


class Session:
    """A context manager that runs a kernel of this Python, and ends it with all its workers however it is left.

    Parameters
    ----------
    environment : mapping
        Variables to set for the kernel.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = os.environ | dict(environment)

    def __enter__(self) -> Self:
        self._private = tempfile.TemporaryDirectory()
        # Sockets in a private folder, where there are such, keep the kernel's traffic from other users.
        sockets = {"transport": "ipc", "ip": f"{self._private.name}/kernel"} if os.name == "posix" else {}
        self._manager = _Manager(**sockets)
        self._manager.kernel_spec_manager.kernel_dirs = []  # a `python3` kernel of the user's must not win
        run_sync(self._manager.start_kernel)(env=self._environment, extra_arguments=_KERNEL_OPTIONS)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._private:
            run_sync(self._shut_down)(now=error is not None)

    def execute(self, name: str, notebook: Any, parameters: dict[str, Any]) -> Any:
        """Execute a notebook with papermill, in an empty namespace, and return it with its outputs."""
        if self._manager.latest:
            run_sync(self._forget)()
        options = {"progress_bar": False, "stderr_file": sys.stderr, "coalesce_streams": True, "km": self._manager}
        try:
            notebook = papermill.execute_notebook(notebook, None, parameters, **options)
        except DeadKernelError as error:
            raise ArgmineError(f"{name}: its process died, perhaps for lack of memory") from error
        except papermill.PapermillExecutionError as error:
            raise ArgmineError(f"{name}: {error.evalue if error.ename in _EXPECTED else error}") from error
        if notebook.cells[-1].metadata.papermill.status != "completed":
            raise ArgmineError(f"{name} stopped before its last cell")
        return notebook

    async def _forget(self) -> None:
        await self._manager.latest.execute("get_ipython().reset()", silent=True, reply=True)
        self._manager.latest.stop_channels()

    async def _shut_down(self, now: bool) -> None:
        waiting = asyncio.all_tasks() - {asyncio.current_task()}  # for the cell that Ctrl-C interrupted
        for task in waiting:
            task.cancel()
        await asyncio.gather(*waiting, return_exceptions=True)
        if self._manager.latest:
            self._manager.latest.stop_channels()
        await self._manager.shutdown_kernel(now=now)
