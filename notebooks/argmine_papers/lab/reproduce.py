"""`argmine reproduce`: execute the notebooks with papermill, and write a page of all that they drew."""

import tempfile
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nbformat

from argmine._support.paths import replacing
from argmine.errors import InputError
from argmine_papers.lab.gallery import write_gallery
from argmine_papers.lab.lab import DEFAULT_OUT, PUBLISH, STARTED
from argmine_papers.lab.parameters import CHANGE_NO_RESULT, assigned, checked
from argmine_papers.lab.session import Session
from argmine_papers.lab.sweeps import METADATA_KEY
from argmine_papers.paths import checkout, shipped


def find_notebooks(names: Sequence[str]) -> list[Path]:
    """The notebooks whose file names hold one of `names`. If none is given, those that have a profile."""
    available = sorted(shipped("notebooks").glob("*.ipynb"))
    chosen = set()
    for name in names:
        if not (matches := [path for path in available if Path(name).stem.lower() in path.stem]):
            raise InputError(f"no notebook is called {name!r}; there are {', '.join(path.stem for path in available)}")
        chosen.update(matches)
    return sorted(chosen) or [path for path in available if "profile" in parameters_of(path)]


def parameters_of(notebook: Path) -> list[str]:
    """The names that a notebook's parameters cell sets."""
    cells = nbformat.read(notebook, as_version=4).cells
    return assigned(next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", ())))


def reproduce(names: Sequence[str], given: Mapping[str, Any]) -> Path:
    """Run notebooks, each with those of the given parameters that it has, and return the folder of figures.

    Only in a checkout and with every result-changing parameter at its default are the committed figures/, results/ and
    notebooks rewritten. Otherwise all goes under `out`, and computed runs to the user's cache.
    """
    notebooks = {path: parameters_of(path) for path in find_notebooks(names)}
    known = CHANGE_NO_RESULT.union(*notebooks.values())
    if unknown := given.keys() - known:
        raise InputError(f"no chosen notebook has the parameter {min(unknown)!r}; they have {', '.join(sorted(known))}")
    values = {name: checked(name, value) for name, value in given.items()}
    root = checkout()
    defaults = values.keys() <= CHANGE_NO_RESULT | {"profile"} and values.get("profile", "standard") == "standard"
    out = Path(values.get("out") or (root if root and defaults else DEFAULT_OUT)).expanduser().resolve()
    if root and not defaults and (out == root or out.is_relative_to(root / "figures")):
        raise InputError(
            "only the default parameters may rewrite the committed figures; choose another folder for --out"
        )

    for folder in (out / "figures", out / "notebooks"):
        _check_writable(folder)

    publishing = out == root
    with Session({STARTED: datetime.now(UTC).isoformat()} | ({PUBLISH: "1"} if publishing else {})) as session:
        for path, own in notebooks.items():
            started = time.perf_counter()
            parameters = {name: value for name, value in (values | {"out": str(out)}).items() if name in own}
            notebook = session.execute(path, parameters)
            with replacing(out / "notebooks" / path.name) as scratch:
                scratch.write_text(nbformat.writes(_timeless(notebook) if publishing else notebook) + "\n", "utf-8")
            summary = "".join(output.get("text", "") for output in notebook.cells[-1].outputs).strip()
            print(f"{path.stem:<22} {time.perf_counter() - started:5.0f} s   {summary}", flush=True)
    write_gallery(out / "figures")
    return out / "figures"


def _check_writable(folder: Path) -> None:
    """Fail now, and not after the first training."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}); name another folder with --out") from error


def _timeless(notebook: Any) -> Any:
    """A notebook without what differs from one execution or machine to the next."""
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "scrolled") if cell.metadata.get(key)}
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            output.get("metadata", {}).pop(METADATA_KEY, None)  # figures/ has the cells
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return nbformat.from_dict(notebook)
