"""Keep a notebook from showing the results of an earlier Run All as new ones.

When a cell fails, a kernel drops only the cells that have reached it by then. After a quick failure the others still
run, on the variables of the previous Run All.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from IPython import get_ipython

from argmine.errors import InputError

# How the notebook's own cell of parameters begins, and the one that papermill adds after it.
DECLARING, INJECTED = "# Parameters:", "# Parameters\n"
_CHECKS_OR_IMPORTS = re.compile(r"^(import|from) |globals\(\)|get_ipython\(\)")  # the last is a magic command


@dataclass(eq=False)
class Guard:
    """Refuses cells while the parameters are unchecked, and refuses to save while a failed cell has not been mended.

    Attributes
    ----------
    unchecked : bool
        Whether the parameters have been set since they last passed their check.
    """

    unchecked: bool = False
    _failed: dict[str, str] = field(default_factory=dict)  # each cell's error, in the order in which they failed
    _running: str = ""

    def install(self) -> None:
        """Watch the cells of the running IPython, if there is one. The parameters count as unchecked from here."""
        self.unchecked = True
        if (shell := get_ipython()) and self._admit not in shell.input_transformers_post:
            shell.input_transformers_post.append(self._admit)
            shell.events.register("pre_run_cell", self._begin)
            shell.events.register("post_run_cell", self._end)

    def refuse_after_failure(self, name: str) -> None:
        """Raise an error if the file `name` might be made from the variables that a failed cell left as they were."""
        for cell in takewhile(self._running.__ne__, self._failed):
            raise InputError(
                f"{name} is not saved, because an earlier cell failed with {self._failed[cell]}. Mend that cell and "
                "run it again, or run the notebook from the top."
            )

    def _admit(self, lines: list[str]) -> list[str]:
        cell = "".join(lines)
        if cell.startswith(DECLARING):
            self._failed.clear()
        if cell.startswith((DECLARING, INJECTED)):
            self.unchecked = True
        elif self.unchecked and not _CHECKS_OR_IMPORTS.search(cell):
            raise InputError("not run: the cell of parameters and the next one must first run without an error")
        return lines

    def _begin(self, info: Any) -> None:
        self._running = _identity(info)

    def _end(self, result: Any) -> None:
        if result and result.success:
            self._failed.pop(_identity(result.info), None)
        elif result:
            self._failed[_identity(result.info)] = type(result.error_before_exec or result.error_in_exec).__name__


def _identity(info: Any) -> str:
    """JupyterLab gives each cell an id that outlasts an edit. Elsewhere its text has to do."""
    return info.cell_id or info.raw_cell


GUARD = Guard()
