"""Make Run All stop at a bad parameter.

When a cell fails, a kernel drops only the cells that have reached it by then. After a quick failure the others still
run, on the variables of the previous Run All, and show its results as if they were new.
"""

import math
import re
import time
from dataclasses import dataclass
from typing import Any

from IPython import get_ipython

from argmine.errors import ArgmineError, InputError

_STILL_ARRIVING = 1.0  # seconds after a failure in which a cell is taken to belong to the same Run All
_HARMLESS = re.compile(r"^(import|from) |globals\(\)|get_ipython\(\)")  # imports, the check itself, and magics


@dataclass(eq=False)
class Guard:
    """Refuses cells while the parameters are unchecked, and those that follow at once on one of argmine's errors.

    Attributes
    ----------
    beginnings : tuple of str
        How a cell that sets the parameters begins.
    unchecked : bool
        Whether they have been set since they last passed their check.
    """

    beginnings: tuple[str, ...]
    unchecked: bool = False
    _failed_at: float = -math.inf

    def install(self) -> None:
        """Watch the cells of the running IPython, if there is one. The parameters count as unchecked from here."""
        self.unchecked = True
        if (shell := get_ipython()) and self._before not in shell.input_transformers_post:
            shell.input_transformers_post.append(self._before)
            shell.events.register("post_run_cell", self._after)

    def _before(self, lines: list[str]) -> list[str]:
        cell = "".join(lines)
        if cell.startswith(self.beginnings):
            self.unchecked, self._failed_at = True, -math.inf
        elif not _HARMLESS.search(cell):
            if self.unchecked:
                raise InputError("not run: the cell of parameters and the next one must first run without an error")
            if time.monotonic() - self._failed_at < _STILL_ARRIVING:
                raise InputError("not run, because a cell above failed")
        return lines

    def _after(self, result: Any) -> None:
        if result and isinstance(result.error_before_exec or result.error_in_exec, ArgmineError):
            self._failed_at = time.monotonic()
