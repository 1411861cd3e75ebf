"""Sweeps: an executed notebook carries the cells that it drew and its parameters, and `collect` gathers them."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from argmine._support.stored import StoredFormat
from argmine.errors import InputError, notify
from argmine_papers.lab.cells import COLUMNS

METADATA_KEY = "argmine"


@dataclass(frozen=True)
class _Drawn:
    """The cells of one figure or table, a list for each line, and the parameters that they came from."""

    name: str
    parameters: dict[str, Any]
    cells: list[list[Any]]


_FORMAT = StoredFormat("argmine-cells", _Drawn)


def output_metadata(name: str, parameters: Mapping[str, Any], cells: pd.DataFrame) -> dict[str, Any]:
    """The metadata for the output that shows a figure or table, from which `collect` reads it back."""
    lines = json.loads(cells[COLUMNS].astype({"row": str, "metric": str}).to_json(orient="values"))
    plain = json.loads(json.dumps(dict(parameters), default=repr))  # a user's own parameter may be any object
    return {METADATA_KEY: _FORMAT.header | vars(_Drawn(name, plain, lines))}


def collect(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """Gather the figures' and tables' values from a folder of executed notebooks, each beside its parameters.

    Parameters
    ----------
    folder : str or path
        It is searched with its subfolders, for what papermill or ``argmine reproduce --out`` wrote.

    Returns
    -------
    DataFrame
        A line for each value. `notebook` is the file's path below `folder`. Then comes a column for each parameter
        that can change a result, whether it was set or not; lists are tuples, and `settings` is JSON, so that one can
        group by them. `name` is the figure or table, such as ``rooney2012/figure3``, and `row`, `metric`, `ours`, `sd`,
        `runs` and `paper` are as in its CSV. A notebook that failed or is still running is left out, with an
        `argmine.errors.Notice`.

    Raises
    ------
    InputError
        If no finished notebook there drew anything.

    Examples
    --------
    >>> from argmine_papers.lab.reproduce import reproduce
    >>> _ = reproduce(["01"], {"premises": "leaves", "out": "sweep/leaves"})  # doctest: +ELLIPSIS
    01-rooney-corpus ...
    >>> collect("sweep")[["premises", "name", "row", "metric"]].head(1)
      premises               name   row metric
    0   leaves  rooney2012/table1  None  count
    """
    root = Path(folder).expanduser()
    lines: list[dict[str, Any]] = []
    parameters: set[str] = set()
    for path in sorted(root.rglob("*.ipynb")):
        if ".ipynb_checkpoints" in path.parts:
            continue
        try:
            found = list(_drawn_in(path))
        except InputError as error:
            notify(f"{path} is left out: {error}")
            continue
        for drawn in found:
            parameters.update(drawn.parameters)
            shared = {name: _hashable(value) for name, value in drawn.parameters.items()}
            shared |= {"notebook": path.relative_to(root).as_posix(), "name": drawn.name}
            lines += [shared | dict(zip(COLUMNS, line, strict=True)) for line in drawn.cells]
    if not lines:
        raise InputError(
            f"{root} holds no finished notebook with a table or plot; name the folder of papermill's outputs"
        )
    table = pd.DataFrame(lines, columns=["notebook", *sorted(parameters), "name", *COLUMNS])
    return table.astype({"ours": float, "sd": float, "paper": float})


def _drawn_in(path: Path) -> Iterator[_Drawn]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        states = {cell["metadata"].get("papermill", {}).get("status") for cell in cells}
        outputs = [output for cell in cells for output in cell.get("outputs", ())]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("it is not a whole notebook") from error
    if failure := next((output for output in outputs if output["output_type"] == "error"), None):
        raise InputError(f"it failed with {failure['ename']}: {failure['evalue']}")
    if states & {"pending", "running"}:
        raise InputError("it has not finished")
    for output in outputs:
        if stored := output.get("metadata", {}).get(METADATA_KEY):
            yield _FORMAT.load(stored)


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True)
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
