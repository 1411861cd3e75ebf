"""HTML: the main text of a page as a browser would show it, with a blank line between paragraphs.

turbohtml builds the tree, resolves the page's own CSS, and scores where the article is. No script is run, and nothing
is fetched.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

from argmine.document import Document, squeezed
from argmine.errors import InputError
from argmine_tool.formats import Context, check_markup
from argmine_tool.formats.typography import lowered, raised

if TYPE_CHECKING:
    from turbohtml import Element, Node
    from turbohtml.cssom import ComputedStyle

MAX_ELEMENTS = 300_000  # fewer than for XML, since a parser repeats the formatting elements that are left open

_NO_TEXT = (
    "head, title, script, style, template, noscript, noembed, noframes, svg, iframe, object, canvas, video, audio, "
    "select, datalist, textarea, rt, rp, annotation, annotation-xml"
)
_HIDDEN = "[hidden]:not([hidden=until-found]), .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
_STRUCK = "del, s, strike"
_FOOTNOTE_MARKS = 'sup:has(a[href*="#"]), a[href*="#"]:has(> sup:only-child), [role=doc-noteref], [role=doc-backlink]'
_FURNITURE = (
    "nav, aside, footer, dialog, button, [aria-modal=true], [role=navigation], [role=banner], [role=contentinfo], "
    "[role=complementary], [role=search], [role=dialog], [role=alertdialog], [role=menu], [role=menubar]"
)
_FURNITURE_NAMES = re.compile(  # in a class or an id
    r"(?<![a-z])(?<!tag-)(?<!category-)(?<!has-)(?<!with-)(?<!no-)(cookies?|consent|gdpr|newsletter|subscribe|signup|"
    r"modal|popup|promo|ads?|advert\w*|sponsored|share|sharing|social|related|recommended|trending|most-?(read|popular)|"
    r"sidebar|breadcrumbs?|menu|nav|navbar|navigation|masthead|footer|comments|editsection)(?![a-z])"
)
_MAIN = "main, [role=main]"
_ARTICLE = "article, [itemprop=articleBody]"
_BLOCK = re.compile(
    "p|div|h[1-6]|li|[uod]l|d[td]|t[rdh]|table|caption|blockquote|pre|hr|section|article|main|header|footer|aside|nav|"
    "figure|figcaption|address|details|summary|form|fieldset|legend|center"
)
# The rules of a stylesheet that hold on a wide screen, but which turbohtml passes over as it does all at-rules.
_ON_A_WIDE_SCREEN = re.compile(
    r"@(?:layer[^{};@]*+|media(?:\s|only|and|all|screen|\(min-width[^(){}]*+\))*+)\{((?:[^{}@]|\{[^{}]*+\})*+)\}"
)
_TELLING_STYLE = re.compile(
    r"display: *none|hidden|collapse|(opacity|font-size): *0|-\d{3}|: *su(per|b)\b", re.IGNORECASE
)
_WHITE = re.compile(r"(?<![-\w])color: *(white|#fff|#ffffff|transparent)\b", re.IGNORECASE)
_SHORTEST_ARTICLE = 200  # characters


def read(markup: str, context: Context) -> list[Document]:
    """Read the article of a page, or all of a page that has nothing else."""
    import turbohtml

    check_markup(markup)
    if markup.count("<") - markup.count("</") > MAX_ELEMENTS:
        raise InputError(f"it has more than the limit of {MAX_ELEMENTS:,} elements; split it")
    page = turbohtml.parse(markup).root
    assert page
    if page.select_one("body.argmine-page"):
        raise InputError("it is argmine's view of documents; convert them to json to read them back")

    def leave_out(what: str, elements: Iterable["Node"]) -> None:
        before = _words(page)
        for element in list(elements):
            element.extract()
        context.omitted[f"left out words {what}"] += max(0, before - _words(page))

    hidden, struck = _apply_styles(page)
    if not re.search("background|bgcolor|stylesheet", markup, re.IGNORECASE):  # so the page is white
        hidden += [each for each in page.select("[style]") if _WHITE.search(each.attr("style") or "")]
    page.remove(_NO_TEXT)
    leave_out("that are hidden", [*hidden, *page.select(_HIDDEN), *_doubles(page)])
    leave_out("that are struck out", [*struck, *page.select(_STRUCK)])
    marks = [each for each in page.select(_FOOTNOTE_MARKS) if len(each.text.strip()) < 12]
    context.omitted["left out footnote marks"] += len(marks)
    for mark in marks:
        mark.extract()
    around = "around the article, as in menus, banners and comments"
    leave_out(around, furniture := _furniture(page))
    leave_out(around, _outside(_article(page, is_from_a_site=bool(furniture))))
    if not (text := "\n\n".join(_paragraphs(page))):
        raise InputError("the page has no text of its own; if a script fills it, copy the text from a browser")
    return [Document(context.name, text)]


def _words(element: "Element") -> int:
    return sum(len(string.split()) for string in element.strings)


def _prose(element: "Element") -> int:
    """Count the characters that are not space, outside links."""
    return len(squeezed(element.text)) - sum(len(squeezed(link.text)) for link in element.select("a[href]"))


def _apply_styles(page: "Element") -> tuple[list["Element"], list["Element"]]:
    """Return the elements that CSS hides and those that it strikes out, and turn those it raises into `sup`."""
    from turbohtml import Element
    from turbohtml.cssom import StyleSheet, computed_style

    page.remove("style[media=print], noscript")
    styled, struck = page.select("[style]"), page.select('[style*="line-through" i]')
    for sheet in page.select("style"):
        sheet.text = _ON_A_WIDE_SCREEN.sub(r"\1", sheet.text)
        for rule in StyleSheet(sheet.text).rules:
            with suppress(ValueError):  # a selector of a pseudo-element
                if "line-through" in rule.style.text:
                    struck += page.select(rule.selector_text)
                elif _TELLING_STYLE.search(rule.style.text):
                    styled += page.select(rule.selector_text)
    # A style that hides the whole page, or makes its article transparent, is waiting for a script to lift it.
    styles = {each: computed_style(each) for each in styled if each.tag not in ("html", "body")}
    hidden = [each for each, style in styles.items() if _hides(style, each)]
    for element, style in styles.items():
        if element.tag in ("span", "a") and (tag := {"super": "sup", "sub": "sub"}.get(style["vertical-align"])):
            element.wrap_children(Element(tag))
    return hidden, struck


def _hides(style: "ComputedStyle", element: "Element") -> bool:
    def value(name: str) -> str:
        return style[name].lower()

    def is_at_most(name: str, most: float) -> bool:
        number = re.match(r"-?\d*\.?\d+", value(name))
        return number is not None and float(number[0]) <= most

    return (
        value("display") == "none"
        or value("visibility") in ("hidden", "collapse")
        or (value("position") != "static" and (is_at_most("left", -999) or is_at_most("top", -999)))
        or (value("overflow-y") == "hidden" and is_at_most("max-height", 0))
        or (value("overflow-y") == "hidden" and value("position") == "absolute" and value("height") in ("0", "1px"))
        or (is_at_most("font-size", 0) and not element.select_one("*"))  # else its children set sizes of their own
        or (is_at_most("opacity", 0) and not element.closest("[data-aos]") and not element.select_one("h1, p + p"))
    )


def _doubles(page: "Element") -> list["Element"]:
    """Find what is hidden from screen readers, such as icons and pull quotes, but not a page behind a dialog."""
    return [each for each in page.select("[aria-hidden=true]") if not each.select_one(f"h1, p + p, {_MAIN}")]


def _furniture(page: "Element") -> list["Element"]:
    """Find what its tag, role, name or content marks as no part of the article."""
    wrappers = {outer for each in page.select(f"{_MAIN}, [itemprop=articleBody]") for outer in (each, *each.ancestors)}
    if title := page.select_one(f":is({_MAIN}, {_ARTICLE}) h1") or page.select_one(f"h1:not(:is({_FURNITURE}) *)"):
        wrappers.update(title.ancestors)
    found = [each for each in page.select(_FURNITURE) if each not in wrappers and not each.closest("blockquote")]
    prose = _prose(page) - sum(map(_prose, _outermost(found)))
    blocks = page.select(":is(div, section, header, ul, ol, form, span, p, td):not(p *)")
    return found + [
        each
        for each in blocks
        if each not in wrappers and (_is_named_as_furniture(each, prose) or _reads_as_furniture(each))
    ]


def _is_named_as_furniture(element: "Element", prose_of_page: int) -> bool:
    """Judge by class and id, if enough prose remains: the article's wrapper may bear such a name too."""
    if not _FURNITURE_NAMES.search(names := _names(element)):
        return False
    own = _prose(element)
    enough = 1 if re.search("cookie|consent|gdpr", names) else _SHORTEST_ARTICLE if "comments" in names else own
    return prose_of_page - own >= min(enough, own)


def _reads_as_furniture(element: "Element") -> bool:
    """Tell whether an element is a line of copyright, or a list of links that is no sentence."""
    if element.select_one("div"):  # its parts are judged one by one
        return False
    text = element.text.strip()
    if len(text) < _SHORTEST_ARTICLE and text.startswith(("©", "Copyright ©")):
        return True
    has_links = len(element.select("a[href]")) > 1
    return has_links and not text.endswith(".") and _prose(element) < 0.15 * len(squeezed(text))


def _outermost(elements: list["Element"]) -> set["Element"]:
    held = set(elements)
    return {each for each in held if held.isdisjoint(each.ancestors)}


def _names(element: "Element") -> str:
    """Join the classes and the id. A section's id is left out, as it often repeats the words of a heading."""
    is_section = element.has_class("section") or (element.tag == "section" and element.attr("id") != "comments")
    names = f"{element.attr('class') or ''} {'' if is_section else element.attr('id') or ''}"
    return re.sub("(?<=[a-z])(?=[A-Z])", "-", names).lower()


def _article(page: "Element", is_from_a_site: bool) -> list["Element"]:
    """Find the elements that hold the article and its title: as the page marks them, or else where the prose is."""
    scope = max(page.select(_MAIN), key=_prose, default=page)
    if _prose(scope) < min(_SHORTEST_ARTICLE, _prose(page) / 10):
        scope = page
    articles = scope.select(f":is({_ARTICLE}):not(:is({_ARTICLE}) *)")
    titled = [each for each in articles if each.select_one("h1")]
    if len(titled) == 1 and _prose(titled[0]) > _prose(scope) / 5:
        return titled
    if articles and sum(map(_prose, articles)) > _prose(scope) / 2:
        found = articles  # several are the posts of a thread
    elif scope == page and is_from_a_site and (densest := page.main_content()):
        # An article may be cut into like parts, by its headings or by advertisements.
        kind = densest.attr("class")
        alike = [each for each in page.select(densest.tag) if each.attr("class") == kind]
        found = [densest, *(each for each in alike if kind or each.parent == densest.parent)]
        if sum(map(_prose, set(found))) < sum(map(_prose, page.select("p"))) / 2:
            return [scope]
    else:
        return [scope]
    title = scope.select_one("h1")
    if not title:
        return found
    if found[0] not in title.following:
        return [*found, title]
    lead = set(takewhile(lambda node: node != found[0], title.following))
    return [title, *(each for each in scope.select("p, h2, blockquote") if each in lead), *found]


def _outside(kept: list["Element"]) -> list["Node"]:
    """Find the largest parts of the page that hold none of some elements, and that none of them holds."""
    held = _outermost(kept)
    above = {outer for each in held for outer in each.ancestors}
    return [child for outer in above for child in outer.children if child not in above and child not in held]


def _paragraphs(page: "Element") -> Iterator[str]:
    from turbohtml import Element, Text

    for script in reversed(page.select("sup, sub")):
        script.text = (raised if script.tag == "sup" else lowered)(script.text)
    paragraphs: list[list[str]] = [[]]
    pending: list[tuple[Node | None, bool]] = [(page, False)]  # each node, and whether it is inside a <pre>
    while pending:
        node, verbatim = pending.pop()
        if node is None:  # the end of a block
            paragraphs.append([])
        elif isinstance(node, Text):
            paragraphs[-1].append(node.data if verbatim else re.sub(r"[ \t\r\n\f]+", " ", node.data))
        elif isinstance(node, Element):
            if node.tag == "br":
                paragraphs[-1].append("\n")
            elif _BLOCK.fullmatch(node.tag):
                paragraphs.append([])
                pending.append((None, False))
            pending += [(child, verbatim or node.tag == "pre") for child in reversed(node.children)]
    for pieces in paragraphs:
        if text := re.sub(" ?\n ?", "\n", re.sub(" +", " ", "".join(pieces).replace("\xad", ""))).strip():
            yield text
