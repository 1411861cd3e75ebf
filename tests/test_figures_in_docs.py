"""Every score and speed ratio in the manual is held to the table or record that it comes from.

For a page such as docs/findings.md, tests/doc_figures/findings.txt lists the figures in the page's order:

    .781         potash2017/table1 / Joint Model / link_macro            a cell of figures/potash2017/table1.csv
    .781 ± .001  potash2017/table1 / Joint Model / link_macro            the same, with its sd
    .767         potash2017/table1 / Joint Model / link_macro / paper    another column: sd, runs, paper, difference
    5,338        results/parser/essays-* / training / 0 / seconds        a record, its table, a row and a column
    .02          given                                                   not measured: a setting, or someone else's

A figure sets its own digits, and may have a sign or a %. To add one, write its source after it in the page, as in
`.781<!-- potash2017/table1 / Joint Model / link_macro -->`, and run `python tests/test_figures_in_docs.py PAGE...`.
That moves the source to the list, drops from the list what the page no longer has, and brings all figures up to date.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(ROOT.glob("tool/**/README.md"))]
COMPLETE = ["README.md", "docs/findings.md", "docs/methods.md"]  # where no score or ratio may lack its source

NUMBER = r"(?:\d[\d,]*)?\.?\d+"
FIGURE = rf"(?<![\w.])(?P<figure>(?P<value>[+−]?{NUMBER}%?)(?: ± (?P<sd>{NUMBER}))?)(?P<unit>×| times|\*\*)?"
SOURCED = re.compile(rf"{FIGURE}<!-- (?P<source>.+?) -->")
CODE_OR_ADDRESS = r"(?s:```.*?```)|`[^`]*`|\]\([^)]*\)"
TOKEN = re.compile(rf"{CODE_OR_ADDRESS}|{FIGURE}(?P<comment><!--.*?-->)?")
SCORE_OR_RATIO = re.compile(rf"(?<![\w.])\.\d+|{NUMBER}(?:×| times as)")


@cache
def table(name):
    cells = pd.read_csv(ROOT / f"figures/{name}.csv", dtype={"row": str, "metric": str}, keep_default_na=False)
    cells = cells.set_index(["row", "metric"]).apply(pd.to_numeric)
    return cells.assign(difference=cells.ours - cells.paper)


def recorded(source, column="ours"):
    name, *place = source.split(" / ")
    if name.startswith("results/"):
        (path,) = ROOT.glob(f"{name}.json")
        stored = json.loads(path.read_bytes())["tables"][place[0]]
        return stored["rows"][place[1]][stored["columns"].index(place[2])]
    return table(name).at[tuple(place[:2]), place[2] if place[2:] else column]


def in_the_form_of(figure, value):
    """The value with the figure's digits, sign and per cent. A figure that is right but for a tie stays."""
    digits, unit = len(figure.rstrip("%").partition(".")[2]), "%" if figure.endswith("%") else ""
    value *= 100 if unit else 1
    if abs(float(figure.rstrip("%").replace(",", "").replace("−", "-")) - value) <= 0.501 * 10**-digits:
        return figure
    text = f"{round(value, digits) + 0:{'+' if figure[0] in '+−' else ''},.{digits}f}".replace("-", "−")
    return (re.sub(r"(?<!\d)0\.", ".", text) if figure.lstrip("+−").startswith(".") else text) + unit


def up_to_date(text):
    def rewritten(match):
        if (source := match["source"]) == "given":
            return match[0]
        sd = f" ± {in_the_form_of(match['sd'], recorded(source, 'sd'))}" if match["sd"] else ""
        return in_the_form_of(match["value"], recorded(source)) + sd + match[0].removeprefix(match["figure"])

    return SOURCED.sub(rewritten, text)


def with_sources(text, listed):
    """The text with each listed source as a comment after its figure, and the lines whose figure it lacks."""
    bare = [token for token in TOKEN.finditer(text) if token["figure"] and not token["comment"]]
    pieces, lost, done = [], [], 0
    for line in listed:
        figure, source = re.split(r"  +", line, maxsplit=1)
        if token := next((each for each in bare if each.start() >= done and each["figure"] == figure), None):
            pieces += [text[done : token.end()], f"<!-- {source} -->"]
            done = token.end()
        else:
            lost.append(line)
    return "".join(pieces) + text[done:], lost


def without_sources(text):
    """The reverse of `with_sources`: the plain text, and its list."""
    listed = [f"{match['figure']:<12}  {match['source']}" for match in SOURCED.finditer(text)]
    return SOURCED.sub(r"\g<figure>\g<unit>", text), listed


def unsourced(text):
    prose = re.sub(CODE_OR_ADDRESS, "", SOURCED.sub("", text))
    return SCORE_OR_RATIO.findall(prose) + re.findall(r"<!--.* / .*-->", prose)


def list_of(page):
    is_model_card = page.is_relative_to(ROOT / "tool")
    return ROOT / f"tests/doc_figures/{f'model-{page.parent.name}' if is_model_card else page.stem}.txt"


def read(page):
    listed = list_of(page).read_text("utf-8").splitlines() if list_of(page).exists() else []
    return with_sources(page.read_text("utf-8"), listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_figures_are_those_of_their_sources(page):
    text, lost = read(page)
    assert lost == [] and text == up_to_date(text)


@pytest.mark.parametrize("page", COMPLETE)
def test_no_score_lacks_its_source(page):
    assert unsourced(read(ROOT / page)[0]) == []


def test_a_wrong_figure_and_a_bare_one_are_noticed():
    source = "<!-- potash2017/table1 / Joint Model / link_macro / paper -->"
    assert up_to_date(f".768{source}, +1.0{source}, 7%{source}") == f".767{source}, +0.8{source}, 77%{source}"
    assert unsourced(f"F1 is .767{source} or .768, in Python 3.11, and 2.2 times as fast") == [".768", "2.2 times as"]


def test_a_figure_that_is_edited_or_swapped_in_the_page_is_noticed():
    sourced = "`.1` is .1<!-- a / b --> and 2 times<!-- c / d -->."
    plain, listed = without_sources(sourced)
    assert plain == "`.1` is .1 and 2 times." and with_sources(plain, listed) == (sourced, [])
    assert with_sources("`.1` is .11 and 2 times.", listed)[1] == listed[:1]
    assert with_sources("It is 2 and .1 times.", listed)[1] == listed[1:]


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        text, lost = read(page)
        for line in lost:
            print(f"{page} no longer has {line}")
        plain, listed = without_sources(up_to_date(text))
        page.write_text(plain, "utf-8")
        list_of(page).unlink(missing_ok=True)
        if listed:
            list_of(page).write_text("\n".join(listed) + "\n", "utf-8")
