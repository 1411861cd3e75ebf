"""`argmine reproduce`: execute notebooks with papermill, whole or as far as one figure needs."""

import tempfile
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from argmine._support.paths import replacing
from argmine.errors import ArgmineError, InputError
from argmine_papers.lab.gallery import write_gallery
from argmine_papers.lab.index import figures_of, is_needed, parameters_of, recorded_notebooks
from argmine_papers.lab.lab import DEFAULT_OUT, PUBLISH, STARTED
from argmine_papers.lab.parameters import CHANGE_NO_RESULT, checked
from argmine_papers.lab.session import Session
from argmine_papers.lab.sweeps import METADATA_KEY
from argmine_papers.paths import checkout, shipped

_WIDGET = "application/vnd.jupyter.widget-view+json"  # an output that needs its running kernel


def find_notebooks(names: Sequence[str]) -> list[Path]:
    """The notebooks whose file names hold one of `names`. If none is given, those that have a profile."""
    available = sorted(shipped("notebooks").glob("*.ipynb"))
    chosen = set()
    for name in names:
        if not (matches := [path for path in available if Path(name).stem.lower() in path.stem]):
            raise InputError(f"no notebook is called {name!r}; there are {', '.join(path.stem for path in available)}")
        chosen.update(matches)
    return sorted(chosen) or recorded_notebooks()


class Job(NamedTuple):
    """A notebook with its parameters, the figures and tables that are wanted, and whether all its cells are to run."""

    path: Path
    parameters: dict[str, Any]
    figures: list[str]
    whole: bool


def find_jobs(names: Sequence[str], given: Mapping[str, Any], *, recorded_only: bool = False) -> list[Job]:
    """Resolve the names of notebooks, such as ``rooney``, and of figures and tables, such as ``potash2017/table2``."""
    notebooks = [name for name in names if not _figure_name(name)]
    whole = find_notebooks(notebooks) if notebooks or not names else []
    chosen = _find_figures({_figure_name(name) for name in names} - {""}) | {path: figures_of(path) for path in whole}
    if recorded_only and (others := [path.stem for path in chosen if "profile" not in parameters_of(path)]):
        raise InputError(f"{others[0]} works on your own data, so it has no records to check or to plan by")
    own = {path: parameters_of(path) for path in sorted(chosen)}
    parameters = CHANGE_NO_RESULT.union(*own.values())
    if unknown := given.keys() - parameters:
        raise InputError(
            f"no chosen notebook has the parameter {min(unknown)!r}; they have {', '.join(sorted(parameters))}"
        )
    values = {name: checked(name, value) for name, value in given.items()}
    return [
        Job(path, {name: values[name] for name in values if name in own[path]}, chosen[path], path in whole)
        for path in own
    ]


def _figure_name(name: str) -> str:
    """``potash2017/table2``, also from the path of one of its files; and nothing from the name of a notebook."""
    path = Path(name.lower())
    is_notebook = path.parent.name in ("", "notebooks") or path.suffix == ".ipynb"
    return "" if is_notebook else f"{path.parent.name}/{path.stem}"


def _find_figures(wanted: set[str]) -> dict[Path, list[str]]:
    """Divide some figures among the notebooks that draw them."""
    drawn_by = {figure: path for path in recorded_notebooks() for figure in figures_of(path)}
    if unknown := wanted - drawn_by.keys():
        raise InputError(f"no notebook draws {min(unknown)!r}; there are {', '.join(sorted(drawn_by))}")
    return {path: sorted(wanted.intersection(figures_of(path))) for path in map(drawn_by.__getitem__, wanted)}


def has_defaults(given: Mapping[str, Any]) -> bool:
    """Whether some parameters leave every result as the committed figures have it."""
    return given.keys() <= CHANGE_NO_RESULT | {"profile"} and given.get("profile", "standard") == "standard"


def reproduce(names: Sequence[str], given: Mapping[str, Any]) -> Path:
    """Run notebooks, each with those of the given parameters that it has, and return the folder of figures.

    Only in a checkout and with every result-changing parameter at its default are the committed figures/, results/ and
    notebooks rewritten. Otherwise all goes under `out`, and computed runs to the user's cache.

    Raises
    ------
    ArgmineError
        Once all notebooks have been tried, with a line for each that failed.
    """
    jobs, root = find_jobs(names, given), checkout()
    defaults = has_defaults(given) and {job.path for job in jobs} <= set(recorded_notebooks())
    out = Path(given.get("out") or (root if root and defaults else DEFAULT_OUT)).expanduser().resolve()
    if root and not defaults and (out == root or out.is_relative_to(root / "figures")):
        raise InputError(
            "only the default parameters may rewrite the committed figures; choose another folder for --out"
        )
    for folder in (out / "figures", out / "notebooks"):
        _check_writable(folder)

    environment = {STARTED: datetime.now(UTC).isoformat()} | ({PUBLISH: "1"} if out == root else {})
    failures = []
    while jobs:  # a failure may have left its kernel dead, so the next notebook gets a new one
        try:
            with Session(environment) as session:
                while jobs:
                    _execute_and_keep(session, jobs.pop(0), out, publishing=out == root)
        except ArgmineError as error:
            failures.append(str(error))
    write_gallery(out / "figures")
    if failures:
        raise ArgmineError("\n".join(failures))
    return out / "figures"


def execute(session: Session, job: Job, out: Path) -> Any:
    """Execute a notebook, or only the cells that the wanted figures need and the last, and return it."""
    notebook = nbformat.read(job.path, as_version=4)
    if not job.whole:
        notebook.cells = [*(cell for cell in notebook.cells[:-1] if is_needed(cell, job.figures)), notebook.cells[-1]]
    folder = {"out": str(out)} if "out" in parameters_of(job.path) else {}
    return session.execute(job.path.stem, notebook, job.parameters | folder)


def _execute_and_keep(session: Session, job: Job, out: Path, publishing: bool) -> None:
    """Execute a job, print how it went, and save a notebook that ran whole."""
    started, name = time.perf_counter(), job.path.stem
    try:
        notebook = execute(session, job, out)
    except ArgmineError:
        print(f"{name:<22} {time.perf_counter() - started:5.0f} s   failed", flush=True)
        raise
    summary = "".join(output.get("text", "") for output in notebook.cells[-1].outputs).strip()
    if not job.whole:  # the further lines would name the parameters of the cells that were left out as unused
        summary = summary.partition("\n")[0]
    print(f"{name:<22} {time.perf_counter() - started:5.0f} s   {summary}", flush=True)
    if job.whole:
        with replacing(out / "notebooks" / job.path.name) as scratch:
            scratch.write_text(nbformat.writes(_timeless(notebook) if publishing else notebook) + "\n", "utf-8")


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
        cell.outputs = [output for output in cell.outputs if _WIDGET not in output.get("data", ())]
        for output in cell.outputs:
            output.get("metadata", {}).pop(METADATA_KEY, None)  # figures/ has the cells
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return nbformat.from_dict(notebook)
