"""The gallery: one page with every figure and table that the notebooks drew."""

from pathlib import Path

from argmine._support.paths import replacing
from argmine_papers.lab.tables import markdown_text

_GALLERY = {
    "rooney2012": "Rooney, Wang and Browne 2012",
    "potash2017": "Potash, Romanov and Rumshisky 2017",
    "beyond": "Beyond the papers",
}


def write_gallery(folder: Path) -> None:
    """Write README.md, with every table (found by its .md) and every figure (found by its caption, the .txt)."""
    parts = ["# Figures and tables", "`argmine reproduce` writes this folder and this page."]
    for section, title in _GALLERY.items():
        if items := sorted(path for path in (folder / section).glob("*") if path.suffix in (".md", ".txt")):
            parts.append(f"## {title}")
        for item in items:
            name, text = f"{section}/{item.stem}", item.read_text("utf-8").strip()
            heading = item.stem.replace("_", " ").capitalize().replace("Figure", "Figure ").replace("Table", "Table ")
            shown = text if item.suffix == ".md" else f"![{item.stem}]({name}.png)\n\n{markdown_text(text)}"
            kinds = [kind for kind in ("svg", "pdf", "png", "tex", "csv") if item.with_suffix(f".{kind}").exists()]
            parts += [f"### {heading}", shown, " · ".join(f"[{kind}]({name}.{kind})" for kind in kinds)]
    with replacing(folder / "README.md") as scratch:
        scratch.write_text("\n\n".join(parts) + "\n", "utf-8", newline="\n")
