"""What a notebook works with: its checked parameters, a runner, and the folder for what it draws."""

import hashlib
import os
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from argmine._support.paths import home, replacing
from argmine.errors import InputError
from argmine_papers.lab import tables
from argmine_papers.lab.cells import COLUMNS, records_of
from argmine_papers.lab.gallery import attribution
from argmine_papers.lab.guard import GUARD
from argmine_papers.lab.index import whole_cost
from argmine_papers.lab.parameters import CHANGE_NO_RESULT, injected, unused, validate
from argmine_papers.lab.style import render, stamp
from argmine_papers.lab.sweeps import output_metadata
from argmine_papers.paths import checkout, shipped
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.runner import Runner
from argmine_papers.runs.store import Store

DEFAULT_OUT = "argmine-output"
SAMPLE_WARNING = "Drawn from the bundled sample, not from the corpus"
# The commands tell their notebooks three things that are no parameters: that figures/ and results/ are to be rewritten,
# that only the shipped records count, and when the command began, so that a fresh run is computed only once.
PUBLISH, VERIFY, STARTED = "ARGMINE_PUBLISH", "ARGMINE_VERIFY", "ARGMINE_STARTED"


class Lab:
    """A notebook's parameters, checked, and what follows from them.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``. Its parameters are the names that its cell of parameters sets.

    Attributes
    ----------
    profile : Profile
    runner : Runner
    folder : Path
        Where figures and tables are saved.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace, values = namespace, validate(namespace)
        self.profile = PROFILES[values.get("profile", "standard")]
        root, publishing = checkout(), PUBLISH in os.environ
        self._parameters = {name: value for name, value in values.items() if name not in CHANGE_NO_RESULT}
        swept = {name: value for name, value in self._parameters.items() if name in injected(namespace)}
        self._out = Path(values.get("out") or _default_out(swept)) / "figures"
        self.folder = self._out.expanduser().resolve()
        if root and not publishing and self.folder.is_relative_to(root / "figures"):
            raise InputError(
                f"only `argmine reproduce` with its defaults writes to {root / 'figures'}; choose another out"
            )
        since = None
        if values.get("fresh") or self.profile.is_sample:
            since = datetime.fromisoformat(os.environ[STARTED]) if STARTED in os.environ else datetime.now(UTC)
        results, verifying = shipped("results"), VERIFY in os.environ
        store = Store(results, (), since) if publishing or verifying else Store(home() / "runs", (results,), since)
        self.runner = Runner(
            store,
            jobs=values.get("jobs", 1),
            scheduler=values.get("scheduler", ""),
            # Jupyter shows stderr as a warning, but it is what `argmine reproduce` passes on to the terminal.
            progress=sys.stderr if STARTED in os.environ else sys.stdout,
            may_compute=not verifying,
            whole_cost=whole_cost,
        )

    def show(self, figure: Figure) -> None:
        """Show a figure without saving it."""
        display(Image(render(figure, "png")["png"], width=round(92 * figure.get_figwidth())))

    def say(self, markdown: str) -> None:
        """Show Markdown: prose that holds a result, and so must be computed."""
        display(Markdown(markdown))

    def figure(self, name: str, figure: Figure, caption: str, cells: pd.DataFrame | None = None) -> None:
        """Save and show a figure, with a plot's data beside it. The caption's first words are its `gallery.title`."""
        if self.profile.is_sample:
            stamp(figure, SAMPLE_WARNING)
        caption, files = self.captioned(name, caption), render(figure, "svg", "pdf", "png")
        for kind, data in files.items():
            self._write(f"{name}.{kind}", data)
        self._write(f"{name}.txt", f"{caption}\n".encode())
        self._list_records(name, cells)
        # IPython 7's `Image` takes no `alt`; later ones put it in the metadata, as this does.
        display(Image(files["png"], width=round(92 * figure.get_figwidth()), metadata={"alt": caption}))
        display(Markdown(tables.markdown_text(caption)), metadata={} if cells is None else self._keep(name, cells))

    def table(self, name: str, cells: pd.DataFrame, caption: str, grid: tables.Grid | None = None) -> None:
        """Save and show a table, if it has rows. `grid` lays it out in another way than ours over the paper's."""
        if cells.empty and not grid:
            return self.say("None of this table's runs is asked for.")
        caption, grid = self.captioned(name, caption), grid or tables.grid(cells)
        return self.typeset(name, cells, tables.as_markdown(grid, caption), tables.as_latex(grid, caption))

    def typeset(self, name: str, cells: pd.DataFrame, markdown: str, latex: str) -> None:
        """Save and show a table that is already typeset."""
        self._write(f"{name}.tex", latex.encode())
        footer = f"\nComputed from [these records](../{name}.runs).\n" if self._list_records(name, cells) else ""
        self._write(f"{name}.md", (markdown + footer).encode())
        display(Markdown(tables.moved(markdown, "../figures/")), metadata=self._keep(name, cells))

    def finish(self) -> None:
        """Say how many runs were read and how many computed, and where the figures are."""
        if "profile" in self._parameters:
            print(f"Runs: {len(self.runner.read)} read from records, {len(self.runner.computed)} computed.")
        for name in unused(self._namespace):
            print(f"No cell used the parameter {name!r}. Is its name mistyped?")
        if STARTED not in os.environ:
            print(f"Figures and tables: {self._out}")

    def captioned(self, name: str, caption: str) -> str:
        """A caption with the paper's name before it, and on the sample with a warning after it."""
        caption = attribution(name) + caption
        return f"{caption} {SAMPLE_WARNING}." if self.profile.is_sample else caption

    def _list_records(self, name: str, cells: pd.DataFrame | None) -> bool:
        """Save the list of the records that a figure or table rests on, and say whether there are any."""
        citations = [] if cells is None else records_of(cells)
        if citations:
            self._write(f"{name}.runs", "".join(f"{each}\n" for each in citations).encode())
        return bool(citations)

    def _keep(self, name: str, cells: pd.DataFrame) -> dict[str, Any]:
        """Save cells as CSV, and return the metadata that keeps them in the executed notebook too."""
        marked = cells[COLUMNS].assign(note=SAMPLE_WARNING) if self.profile.is_sample else cells[COLUMNS]
        self._write(f"{name}.csv", tables.as_csv(marked).encode())
        return output_metadata(name, self._parameters, cells)

    def _write(self, name: str, data: bytes) -> None:
        GUARD.refuse_after_failure(name)
        try:
            with replacing(self.folder / name) as scratch:
                scratch.write_bytes(data)
        except OSError as error:
            raise InputError(f"cannot write {self.folder / name} ({error.strerror}); choose another out") from error


def _default_out(swept: dict[str, Any]) -> Path:
    """A folder for each setting of a sweep, such as ``cost=2-8bd7c1``. The digest tells apart what the name blurs."""
    if not swept:
        return Path(DEFAULT_OUT)
    setting = ",".join(f"{name}={value}" for name, value in swept.items())
    name = re.sub(r"[^A-Za-z0-9.=,-]+", "_", re.sub(r"[\[\] ]", "", setting))[:80]
    return Path(DEFAULT_OUT, f"{name}-{hashlib.sha256(setting.encode()).hexdigest()[:6]}")
