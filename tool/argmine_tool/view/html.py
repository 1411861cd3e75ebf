"""Documents as HTML: the marked-up text beside its outline. Jupyter, the editor and ``--to html`` all show this view.

The markup is paragraphs and nested lists with inline colours, so it stays readable where styles and scripts are
stripped, as in an untrusted notebook. view.css adds the panes and arrows, and view.js makes them follow each other.
Both find a component, relation or stance by `data-n`, its place among the document's `items`.
"""

import base64
import hashlib
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

from argmine.document import STANCE, STATUS, TOKENS, Component, Document, Link, Relation, polarity
from argmine.text.paragraphs import paragraphs
from argmine_papers.layout import Node, outline, palette
from argmine_tool.unchecked import UNCHECKED
from argmine_tool.view.conventions import DOUBTFUL, EDGE_SIGNS, MAX_DEPTH, NO_ARGUMENT, is_doubtful, items, pieces
from argmine_tool.view.svg import escape

STYLE, SCRIPT = ((files("argmine_tool.view") / name).read_text("utf-8") for name in ("view.css", "view.js"))
_START = f"{{{SCRIPT}enlivenAll();}}"
_OPACITY = 0.35


def fragment(document: Document) -> str:
    """What Jupyter shows for a document. Its columns are left out, since a notebook may be shared."""
    colours = tints(each.type for each in document.components)
    name = f"<p class='name'><b>{escape(document.id)}</b></p>"
    body = name + panes(document, colours) + legend([document], colours)
    return f"{styled(body)}<script>{_START}</script>"


def styled(body: str) -> str:
    """Some markup with the view's styles, for Jupyter."""
    return f"<style>{STYLE}</style>{_wrapped(body)}"


def page(documents: Sequence[Document], *, title: str = "", report: str = "") -> str:
    """One page for all the documents, which needs no other file.

    A link to a document, or to one of its components, shows that document alone, and so only it is printed.
    All their columns are shown: remove the private ones first, with `columns.with_only`.

    Parameters
    ----------
    documents : sequence of Document
    title : str
    report : str
        Markup that stands above the contents. It may link to a component by `address`.
    """
    colours = tints(each.type for document in documents for each in document.components)
    many = len(documents) > 1 or bool(report)
    title = escape(title or (documents[0].id if len(documents) == 1 else f"{len(documents):,} argument graphs"))
    sections = (
        f'<section id="d{n}"><header><h2><a href="#d{n}" title="Show it alone">{escape(each.id)}</a></h2>'
        f"{_neighbours(n, len(documents)) if many else ''}</header>"
        f"{columns(each)}{panes(each, colours, f'd{n}')}</section>"
        for n, each in enumerate(documents)
    )
    head = f'<div class="front"><h1>{title}</h1>{report}{_contents(documents)}</div>' if many else ""
    digest = base64.b64encode(hashlib.sha256(_START.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html class="argmine-page"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{title}</title><style>{STYLE}</style></head><body>\n"
        + _wrapped("\n".join([head, legend(documents, colours), *sections]))
        + f"<script>{_START}</script></body></html>\n"
    )


def address(number: int, document: Document, component: Component) -> str:
    """The link to a component on a `page` whose document of that number is `document`."""
    return f"#d{number}-{document.components.index(component)}"


def columns(document: Document) -> str:
    """A document's metadata, such as the other columns of the table that its text came from."""
    entries = (
        f"<span>{escape(name)}: <b><bdi>{escape(value)}</bdi></b></span>"
        for name, value in document.metadata.items()
        if name not in (STATUS, TOKENS)
    )
    return f'<p class="columns">{" · ".join(entries)}</p>'


def _wrapped(body: str) -> str:
    """The view's outer element. Its last two classes keep MathJax from reading dollar signs as formulas."""
    return f'<div class="argmine tex2jax_ignore mathjax_ignore">{body}</div>'


def tints(types: Iterable[str]) -> dict[str, str]:
    """For each type, the translucent colour that equals its fill on white, and so suits a dark theme too."""

    def translucent(fill: str) -> str:
        red, green, blue = (max(0, round(255 - (255 - value) / _OPACITY)) for value in bytes.fromhex(fill[1:]))
        return f"rgba({red},{green},{blue},{_OPACITY})"

    return {name: translucent(fill) for name, fill in palette(types).items()}


def legend(documents: Sequence[Document], colours: Mapping[str, str]) -> str:
    """Explain the colours, and those signs that occur in the documents."""
    components = [each for document in documents for each in document.components]
    links = [each for document in documents for each in document.links(to_partner=False, stances=True)]
    signs = {polarity(link.relation.type) for link in links}
    keys = {f'<span class="swatch" style="background:{colours[name]}">{escape(name)}</span>': True for name in colours}
    keys |= {
        f'<span class="{kind or ""}">{_sign(kind)} {kind or "other relation"}</span>': kind in signs
        for kind in EDGE_SIGNS
    }
    keys |= {
        f'<span class="doubtful">{_sign(None)} <i>doubtful:</i></span> a link under {DOUBTFUL:.0%}': any(
            is_doubtful(link.relation) for link in links
        ),
        "<i>undercut:</i> bears on a link, not on a component": any(link.joins == "relation" for link in links),
        "<i>together with:</i> linked premises, which work only jointly": any(link.relation.group for link in links),
        '<span class="swatch implicit">implicit</span> not in the text': any(not each.spans for each in components),
        "<i>%:</i> the parser’s confidence in that component or link": any(
            each.confidence is not None for doc in documents for each in doc.components + doc.relations
        ),
    }
    return '<div class="legend">' + " · ".join(f"<span>{key}</span>" for key, used in keys.items() if used) + "</div>"


def panes(document: Document, colours: Mapping[str, str], anchor: str = "") -> str:
    """The text and the outline side by side. `anchor` sets their elements' ids apart from others on the page."""
    view = _Panes(document, colours, anchor or f"a{zlib.crc32(ascii(document.id + document.text).encode()):x}")
    graph = "".join(view.graph()) or f"<p>{NO_ARGUMENT.capitalize()}.</p>"
    return (
        f'<div class="panes"><div class="text" tabindex="0">{"".join(view.text())}</div>'
        f'<div class="graph">{graph}</div></div>'
    )


class _Panes:
    """Writes one document's two panes, piece by piece."""

    def __init__(self, document: Document, colours: Mapping[str, str], anchor: str) -> None:
        self.document, self.colours, self.anchor = document, colours, anchor
        self.numbers = {part.id: number for number, part in enumerate(items(document))}
        self.components = {component.id: component for component in document.components}
        self.with_stance_link = {stance.source for stance in document.stances()}
        self.groups = defaultdict(list)
        for relation in document.relations:
            self.groups[relation.group].append(relation.source)

    def text(self) -> Iterator[str]:
        """Mark the components in the text, each with its id where one of its spans begins."""
        text = self.document.text
        breaks = {start for start, _ in paragraphs(text)[1:]}
        yield '<p dir="auto">'
        for start, end, covering in pieces(self.document, breaks):
            if start in breaks:
                yield '</p><p dir="auto">'
            # The editor counts characters in the page, and a browser drops a raw carriage return.
            words = escape(text[start:end]).replace("\r", "&#13;")
            if not covering:
                yield words
                continue
            numbers = " ".join(str(self.numbers[each.id]) for each in covering)
            about = escape(", ".join(f"{each.id} {each.type}" for each in covering))
            label = escape(" ".join(each.id for each in covering if start in dict(each.spans)))
            style = f"background:{self.colours[covering[-1].type]};color:inherit"
            yield f'<mark data-n="{numbers}" data-label="{label}" title="{about}" style="{style}">{words}</mark>'
        yield "</p>"

    def graph(self) -> Iterator[str]:
        """Nest the outline's nodes as lists. Past `MAX_DEPTH` they follow one another, without arrows."""
        level, above = -1, None
        for node in outline(self.document):
            depth = min(node.depth, MAX_DEPTH)
            yield "<ul>" if depth > level else "</li>" + "</ul></li>" * (level - depth)
            arrow = node.branch if node.depth <= MAX_DEPTH else None
            yield f'<li class="branch {_classes(arrow.relation)}">' if arrow else "<li>"
            yield self._box(node, above)
            level, above = depth, node.component.id
        yield "</li></ul>" * (level + 1)

    def _box(self, node: Node, above: str | None) -> str:
        component, number = node.component, self.numbers[node.component.id]
        remarks = [f"{name}: {value}" for name, value in component.attributes.items()] + list(component.notes)
        if component.id in self.with_stance_link:
            remarks.remove(f"{STANCE}: {component.attributes[STANCE]}")
        if not component.spans:
            remarks.insert(0, "implicit")
        return (
            f'<div class="{"box" if component.spans else "box implicit"}" id="{self.anchor}-{number}" '
            f'data-n="{number}" tabindex="0" style="background:{self.colours[component.type]}"><div class="head">'
            f"<span><b>{escape(component.id)} {escape(component.type)}</b>{_percent(component)}"
            f"{''.join(f' · {escape(remark)}' for remark in remarks)}</span> "
            f"{' '.join(self._link(link, above) for link in node.links)}"
            f'</div><div dir="auto">{escape(component.text)}</div></div>'
        )

    def _link(self, link: Link, above: str | None) -> str:
        """A link in words. It quotes its target, unless that is the box just above."""
        relation, target, kind = link.relation, self.numbers[link.target], polarity(link.relation.type)
        words = f"{_sign(kind)} {escape(relation.type)}{_percent(relation)}"
        words += " <i>unchecked</i>" * (UNCHECKED in relation.attributes)
        words += " <i>doubtful</i> → " if is_doubtful(relation) else " → "
        if link.joins == "relation":
            words += "<i>undercut</i> of the link from "
        words += f'<a href="#{self.anchor}-{target}">{escape(link.target)}</a>'
        if link.target != above:
            words += f" <q><bdi>{escape(_opening(self.components[link.target].text, 36))}</bdi></q>"
        if relation.group and (partners := [each for each in self.groups[relation.group][:6] if each != link.source]):
            more = ", …" if len(self.groups[relation.group]) > 6 else ""
            words += f", <i>together with</i> {escape(', '.join(partners))}{more}"
        number = self.numbers[relation.id]
        return f'<span class="link {_classes(relation)}" data-n="{number}" data-target="{target}">{words}</span>'


def _contents(documents: Sequence[Document]) -> str:
    entries = "".join(
        f'<li><a href="#d{n}">{escape(each.id)}</a> <bdi>{escape(_opening(each.text, 90))}</bdi> '
        f"<small>{_size(each)}</small></li>"
        for n, each in enumerate(documents)
    )
    search = '<input type="search" placeholder="Search for words, or a &quot;phrase&quot;" aria-label="Search" hidden>'
    return f"<nav>{search} <output></output><ol>{entries}</ol></nav>"


def _size(document: Document) -> str:
    if not document.components:
        return NO_ARGUMENT
    return f"{len(document.components)} component(s), {len(document.relations)} relation(s)"


def _neighbours(number: int, count: int) -> str:
    before = f'<a href="#d{number - 1}" rel="prev">← Previous</a>' if number else ""
    after = f'<a href="#d{number + 1}" rel="next">Next →</a>' if number + 1 < count else ""
    return f'<span class="ways">{before} <a class="back" href="#top">↑ Contents</a> {after}</span>'


def _classes(relation: Relation) -> str:
    return f"{polarity(relation.type) or ''}{' doubtful' if is_doubtful(relation) else ''}"


def _opening(text: str, length: int) -> str:
    start = " ".join(text[: 2 * length].split())
    return start if len(start) <= length else textwrap.wrap(start, length)[0] + "…"


def _sign(kind: str | None) -> str:
    return f'<b class="sign">{EDGE_SIGNS[kind]}</b>'


def _percent(part: Component | Relation) -> str:
    return "" if part.confidence is None else f' <span class="confidence">{part.confidence:.0%}</span>'
