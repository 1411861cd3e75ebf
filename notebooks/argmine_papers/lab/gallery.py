"""What each figure and table is called, and the gallery: one page with all that the notebooks drew."""

import json
import re
from pathlib import Path

from argmine._support.paths import replacing
from argmine_papers.lab.tables import markdown_text, moved

PAPERS = {"rooney2012": "Rooney et al. 2012", "potash2017": "Potash et al. 2017"}  # by their folders in figures/
# The gallery's sections, each with the beginnings of its items' names. An item goes to the first that fits.
_SECTIONS = {
    "Rooney, Wang and Browne 2012": ("rooney2012/",),
    "Potash, Romanov and Rumshisky 2017": ("potash2017/",),
    "Which claims hold": ("beyond/scorecard", "beyond/own_questions"),
    "Our audit of the sequence kernel": ("beyond/rooney",),
    "Our audit of the pointer network": ("beyond/potash", "beyond/microtext"),
    "What the papers left open": ("beyond/future",),
    "Our parser": ("beyond/parser",),
    "Speed": ("beyond/speed",),
    "Further experiments": ("",),
}


def number_in_paper(name: str) -> str:
    """``Table 2`` for ``potash2017/table2``, and nothing for what is in neither paper."""
    found = re.fullmatch(rf"(?:{'|'.join(PAPERS)})/(figure|table)(\d+)", name)
    return f"{found[1].capitalize()} {found[2]}" if found else ""


def attribution(name: str) -> str:
    """The words with which the caption of a paper's figure or table begins."""
    number = number_in_paper(name)
    return f"Our version of {number} of {PAPERS[name.partition('/')[0]]}. " if number else ""


def title(name: str, caption: str) -> str:
    """The caption up to its first full stop or colon, after the number that the paper gives it."""
    words = re.split(r"(?<!et al)[.:](?:\s|$)", caption.removeprefix(attribution(name)), maxsplit=1)[0]
    return f"{number}: {words}" if (number := number_in_paper(name)) else words


def write_gallery(folder: Path) -> None:
    """Write README.md, with every table (found by its .md) and every figure (found by its caption, the .txt)."""
    sections: dict[str, list[str]] = {heading: [] for heading in _SECTIONS}
    notebooks = _notebooks_by_caption(folder.parent / "notebooks")
    for path in sorted([*folder.glob("*/*.md"), *folder.glob("*/*.txt")]):
        name = f"{path.parent.name}/{path.stem}"
        heading = next(heading for heading, beginnings in _SECTIONS.items() if name.startswith(beginnings))
        sections[heading].append(_entry(name, path, notebooks))
    parts = ["# Figures and tables", "`argmine reproduce` writes this folder and this page."]
    for heading, entries in sections.items():
        parts += [f"## {heading}", *entries] if entries else []
    with replacing(folder / "README.md") as scratch:
        scratch.write_text("\n\n".join(parts) + "\n", "utf-8", newline="\n")


def _entry(name: str, path: Path, notebooks: dict[str, str]) -> str:
    text = path.read_text("utf-8").strip()
    kinds = [kind for kind in ("svg", "pdf", "png", "tex", "csv") if path.with_suffix(f".{kind}").exists()]
    links = [f"[{kind}]({name}.{kind})" for kind in kinds]
    if path.suffix == ".md":
        caption, shown = text.partition("\n")[0], moved(text, "")  # a table links to its records itself
    else:
        caption = markdown_text(text)
        shown = f"![{title(name, caption)}]({name}.png)\n\n{caption}"
        links += [f"[records]({name}.runs)"] if path.with_suffix(".runs").exists() else []
    if notebook := notebooks.get(caption):
        links.append(f"drawn by [{notebook}](../notebooks/{notebook}.ipynb)")
    return "\n\n".join([f"### {title(name, caption)}", shown, " · ".join(links)])


def _notebooks_by_caption(folder: Path) -> dict[str, str]:
    """For the first line of each Markdown output of the executed notebooks in a folder, the notebook's name."""
    return {
        "".join(output["data"]["text/markdown"]).partition("\n")[0]: path.stem
        for path in sorted(folder.glob("*.ipynb"))
        for cell in json.loads(path.read_bytes())["cells"]
        for output in cell.get("outputs", ())
        if "text/markdown" in output.get("data", ())
    }
