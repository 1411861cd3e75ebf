"""Tables: `cells` as CSV, and laid out as a grid of texts in Markdown and LaTeX."""

import re
from collections.abc import Sequence

import pandas as pd

from argmine_papers.escaping import for_spreadsheet

HEADINGS = {
    "type_macro": "Type macro F1",
    "type_major_claim": "Major claim",
    "type_claim": "Claim",
    "type_premise": "Premise",
    "link_macro": "Link macro F1",
    "link": "Link",
    "no_link": "No link",
    "polarity_macro": "Support or attack, macro F1",
    "edge": "Edge F1",
    "span": "Span F1",
    "component": "Component F1",
    "relation": "Relation F1",
    "attack": "Attack F1",
    "component_error": "Calibration error, components",
    "relation_error": "Calibration error, relations",
    "value": "Value",
    "low": "95% interval, from",
    "high": "to",
    "count": "Count",
    "overall": "Accuracy",
    "macro_f1": "Macro F1",
    "word_macro": "Macro F1 over words",
    "overall_sentences": "Accuracy, folds over sentences",
    "overall_grouped": "Accuracy, grouped by text",
    "macro_f1_sentences": "Macro F1, folds over sentences",
    "macro_f1_grouped": "Macro F1, grouped by text",
    "cycles": "Share with a cycle",
    "several_roots": "Share with several roots",
    "greedy": "Link macro F1, greedy",
    "forest": "Link macro F1, spanning forest",
    "essays": "Essays",
    "largest_overlap": "Largest overlap",
    "link_macro_late": "Link macro F1, late epochs",
    "validation_link": "Best validation link accuracy",
    "epoch_kept": "Epoch kept",
    "epochs": "Epochs",
    "runs": "Runs",
    "comparisons": "Comparisons",
    "significant": "Intervals that exclude zero",
}
_COUNTS = {"count", "essays", "None", "Conclusion", "Premise", "PremiseConclusion"}
_COUNTS |= {"Claim", "MajorClaim", "epoch_kept", "epochs", "runs", "comparisons", "significant"}
_COUNTS |= {"right", "wrong type", "boundary off", "missed", "spurious"}
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "α": r"$\alpha$",
    "λ": r"$\lambda$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
    "\n": " ",
}

Grid = Sequence[Sequence[str]]  # the first row is the heading


class Link(str):
    """A text in a `Grid` that leads, in Markdown, to a file. `target` is its path from figures/."""

    target: str

    def __new__(cls, text: str, target: str) -> "Link":
        link = super().__new__(cls, text)
        link.target = target
        return link


def as_csv(cells: pd.DataFrame) -> str:
    """The cells to four decimals, with no text that a spreadsheet would take for a formula."""
    safe = cells.assign(row=cells.row.map(for_spreadsheet), metric=cells.metric.map(for_spreadsheet))
    digits = {column: safe[column].map(_csv_number) for column in ("ours", "sd", "paper")}
    return safe.assign(**digits).to_csv(index=False, lineterminator="\n")


def _rounded(value: float, decimals: int) -> float:
    """Means often fall on a tie, which their last bits must not decide: those differ between machines. Never -0."""
    return round(round(float(value), 10), decimals) + 0


def _csv_number(value: float) -> str:
    return "" if pd.isna(value) else f"{_rounded(value, 4):.4f}".rstrip("0").rstrip(".")


def number(value: float | None, *, count: bool = False, sign: bool = False, decimals: int = 3) -> str:
    """A score in the papers' manner, `.849`, or a count."""
    if value is None or pd.isna(value):
        return ""
    digits = f"{_rounded(value, decimals):{'+' if sign else ''},.{0 if count else decimals}f}"
    return re.sub(r"(?<![\d,])0\.", ".", digits).replace("-", "−")


def counted(count: int, noun: str) -> str:
    """Such as ``1 seed`` and ``5 seeds``."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def grid(cells: pd.DataFrame) -> Grid:
    """A line for each row, with the spread; under it, where the paper has the row, its values and our difference."""
    order = list(HEADINGS)
    metrics = sorted(cells.metric.unique(), key=lambda metric: order.index(metric) if metric in order else -1)

    def numbers(values: pd.Series, sign: bool = False) -> list[str]:
        return [number(value, count=metric in _COUNTS, sign=sign) for metric, value in values.items()]

    lines = [["", "", *(HEADINGS.get(metric, metric) for metric in metrics)]]
    for name, group in cells.groupby("row", sort=False):
        row = group.set_index("metric").reindex(metrics)
        if row.ours.isna().all():  # a system that we only cite
            lines.append([str(name), "paper", *numbers(row.paper)])
            continue
        ours = zip(numbers(row.ours), numbers(row.sd), strict=True)
        lines.append([str(name), "ours", *(f"{mean} ± {sd}" if sd else mean for mean, sd in ours)])
        if row.paper.notna().any():
            lines.append(["", "paper", *numbers(row.paper)])
            lines.append(["", "difference", *numbers(row.ours - row.paper, sign=True)])
    return lines if cells.paper.notna().any() else [[name, *values] for name, _whose, *values in lines]


def _aligned_right(table: Grid) -> list[bool]:
    """Columns of numbers; but none in a table with spreads, where the paper's value would stand under our sd."""
    if any("±" in text for line in table[1:] for text in line):
        return [False] * len(table[0])
    columns = zip(*table[1:], strict=True) if table[1:] else table[0]
    return [not any(re.search("[A-Za-z]{3}", text) for text in column) for column in columns]


def markdown_text(text: str) -> str:
    """Escape a text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text).replace("\n", " ")


def latex_text(text: str) -> str:
    """Escape a text, so that LaTeX sets it as it is."""
    return "".join(_LATEX.get(character, character) for character in text)


def moved(markdown: str, figures: str) -> str:
    """A table from `as_markdown`, for a page from which the way to figures/ is `figures`."""
    return re.sub(r"(?<!\\)\]\(\.\./", f"]({figures}", markdown)


def as_markdown(table: Grid, caption: str) -> str:
    """The caption, and under it the table. Its links are those for a file in a subfolder of figures/."""

    def written(text: str) -> str:
        return f"[{markdown_text(text)}](../{text.target})" if isinstance(text, Link) else markdown_text(text)

    heading, *body = ("| " + " | ".join(map(written, line)) + " |" for line in table)
    rule = "|" + "|".join("--:" if right else ":--" for right in _aligned_right(table)) + "|"
    return "\n".join([markdown_text(caption), "", heading, rule, *body, ""])


def tabular(table: Grid, columns: str) -> list[str]:
    """The lines of a booktabs tabular. The cells are LaTeX already, and `columns` is their alignment, as in ``lrr``."""
    heading, *body = (" & ".join(line) + r" \\" for line in table)
    rows = [r"\toprule", heading, r"\midrule", *body, r"\bottomrule"]
    return [rf"\begin{{tabular}}{{{columns}}}", *rows, r"\end{tabular}"]


def as_latex(table: Grid, caption: str) -> str:
    """A table environment in the style of booktabs."""
    columns = "".join("r" if right else "l" for right in _aligned_right(table))
    return "\n".join(
        [
            "% Needs the booktabs and adjustbox packages.",
            r"\begin{table}\centering",
            rf"\caption{{{latex_text(caption)}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            *tabular([list(map(latex_text, line)) for line in table], columns),
            r"\end{adjustbox}",
            r"\end{table}",
            "",
        ]
    )
