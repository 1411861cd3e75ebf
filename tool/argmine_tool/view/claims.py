"""The claims that recur across documents, as HTML."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from argmine.document import Document
from argmine_tool import columns
from argmine_tool.analysis.groups import by_group, with_intervals
from argmine_tool.analysis.recurring import Statement, Use, holders
from argmine_tool.view import html
from argmine_tool.view.svg import escape

_SHOWN_REASONS = 5  # the others are folded away
_SHOWN_GROUPS = 12  # of more groups than this, those are listed in which the most texts make the claim
_LEGEND = (
    "Each share of a group's texts has its 95% confidence interval. The reasons come from the texts that make the "
    "claim, so those against it are what its own writers concede or answer. Claims and reasons are grouped "
    "automatically: open one to check its wordings."
)


def page(claims: Sequence[Statement], documents: Sequence[Document], groups: pd.Series, about: str = "") -> str:
    """A page that needs no other file: the claims, and below them the documents that they link to.

    Parameters
    ----------
    claims : sequence of Statement
        What `recurring_claims` found in `documents`.
    documents : sequence of Document
    groups : Series
        Each document's group, in the same order. The column of that name is the only one that the page shows.
    about : str
        What the reader must know of the collection.
    """
    report = _Report(documents, groups, linked=True).claims(claims)
    report = f"<p>{escape(about)}</p>{report}<h2>All texts</h2>"
    shown = [columns.with_only(document, [str(groups.name)]) for document in documents]
    return html.page(shown, title=f"Claims that recur in {len(documents):,} texts", report=report)


def fragment(claims: Sequence[Statement], documents: Sequence[Document], groups: pd.Series) -> str:
    """The claims for Jupyter, where the documents are named and not linked."""
    return html.styled(_Report(documents, groups, linked=False).claims(claims))


class _Report:
    def __init__(self, documents: Sequence[Document], groups: pd.Series, linked: bool) -> None:
        self.documents, self.groups, self.linked = documents, groups, linked

    def claims(self, claims: Sequence[Statement]) -> str:
        if not claims:
            return "<p>No claim recurs.</p>"
        return f'<p class="legend">{_LEGEND}</p>' + "".join(map(self._claim, claims))

    def _claim(self, claim: Statement) -> str:
        made = holders([claim], self.groups.index)
        groups = self.groups
        if groups.nunique() > _SHOWN_GROUPS:
            groups = groups[groups.isin(groups.iloc[claim.documents].value_counts().index[:_SHOWN_GROUPS])]
        shares = with_intervals(by_group(made, groups)).iloc[0]
        rows = "".join(f"<tr><th>{escape(str(group))}</th><td>{share}</td></tr>" for group, share in shares.items())
        return (
            f'<article class="claim"><h3 dir="auto">{escape(claim.wording)}</h3><div class="sides">'
            f"<div><h4>Made in {len(claim.documents):,} texts</h4><table>{rows}</table>"
            f"<details><summary>Wordings and texts</summary>{self._wordings(claim)}</details></div>"
            f'<div class="support"><h4>Reasons for</h4>{self._reasons(claim.reasons_for)}</div>'
            f'<div class="attack"><h4>Reasons against</h4>{self._reasons(claim.reasons_against)}</div>'
            "</div></article>"
        )

    def _reasons(self, reasons: Sequence[Statement]) -> str:
        entries = [
            f"<details><summary><b>{len(each.documents)}</b> <bdi>{escape(each.wording)}</bdi></summary>"
            f"{self._wordings(each)}</details>"
            for each in reasons
        ]
        shown, folded = "".join(entries[:_SHOWN_REASONS]), entries[_SHOWN_REASONS:]
        if folded:
            shown += f"<details><summary><i>{len(folded)} more</i></summary>{''.join(folded)}</details>"
        return shown or "<i>none given</i>"

    def _wordings(self, statement: Statement) -> str:
        uses = defaultdict(list)
        for use in statement.uses:
            uses[use.component.text].append(use)
        entries = (
            f"<dt><q><bdi>{escape(text)}</bdi></q></dt><dd>{', '.join(map(self._name, same))}</dd>"
            for text, same in sorted(uses.items(), key=lambda entry: -len(entry[1]))
        )
        return f"<dl>{''.join(entries)}</dl>"

    def _name(self, use: Use) -> str:
        document = self.documents[use.document]
        name = escape(document.id)
        return f'<a href="{html.address(use.document, document, use.component)}">{name}</a>' if self.linked else name
