"""HTML: the main text of a page as a browser would show it, with a blank line between paragraphs.

turbohtml builds the tree and resolves the page's own CSS, and trafilatura finds the article. No script is run, and
nothing is fetched.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from html import escape, unescape
from html.entities import html5
from typing import TYPE_CHECKING

from argmine.document import Document, squeezed
from argmine.errors import InputError
from argmine_tool.formats import Context, check_markup
from argmine_tool.formats.typography import lowered, raised

if TYPE_CHECKING:
    from turbohtml import Element
    from turbohtml.cssom import ComputedStyle

MAX_ELEMENTS = 300_000  # fewer than for XML, since a parser repeats the formatting elements that are left open

_NO_TEXT = (
    "head, title, script, style, template, noscript, noembed, noframes, svg, iframe, object, canvas, video, audio, "
    "select, datalist, textarea, rt, rp, annotation, annotation-xml"
)
_HIDDEN = "[hidden]:not([hidden=until-found]), .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
_STRUCK = "del, s, strike"
_FOOTNOTE_MARKS = 'sup:has(a[href*="#"]), a[href*="#"]:has(> sup:only-child), [role=doc-noteref], [role=doc-backlink]'
_FURNITURE = (  # what trafilatura may take for the article, if that is short
    "nav, aside, footer, dialog, button, [aria-modal=true], [role=navigation], [role=dialog], [role=alertdialog], "
    "div:is([class*=cookie i], [id*=cookie i])"
)
_BLOCKS = (
    "p, div, h1, h2, h3, h4, h5, h6, li, ul, ol, dl, dt, dd, tr, td, th, table, caption, blockquote, pre, hr, section, "
    "article, main, header, figure, figcaption, address, details, summary, form, fieldset, legend, center"
)
# In a cell, only the tags that text editors write are markup, so that "a<b and c>d" and "<name>" stay as they are.
_TAG = (
    r"</?(?i:br|p|div|span|font|a|b|i|u|s|em|strong|del|sup|sub|[uo]l|li|h[1-6]|blockquote|img|hr)"
    r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*\s*/?>"""
)
_ENTITY = re.compile(r"&#\d{1,7};|&#[xX][\da-fA-F]{1,6};|&(\w+;)")
# The rules of a stylesheet that hold on a wide screen, but which turbohtml passes over as it does all at-rules.
_ON_A_WIDE_SCREEN = re.compile(
    r"@(?:layer[^{};@]*+|media(?:\s|only|and|all|screen|\(min-width[^(){}]*+\))*+)\{((?:[^{}@]|\{[^{}]*+\})*+)\}"
)
_TELLING_STYLE = re.compile(
    r"display: *none|hidden|collapse|(opacity|font-size): *0|-\d{3}|: *su(per|b)\b", re.IGNORECASE
)
_WHITE = re.compile(r"(?<![-\w])color: *(white|#fff|#ffffff|transparent)\b", re.IGNORECASE)
_LINE_END, _PARAGRAPH_END = "\u2028", "\u2029"
_LONGEST_PROMPT = 4  # words in a last line that is no sentence, such as "Log in to reply"
_MOST_LINKS = 5  # outside paragraphs, in a page that is taken for a document, as a word processor exports it


def read(markup: str, context: Context) -> list[Document]:
    """Read the article of a site's page, or all of a page that has no menus or other parts of a site."""
    check_markup(markup)
    if markup.count("<") - markup.count("</") > MAX_ELEMENTS:
        raise InputError(f"it has more than the limit of {MAX_ELEMENTS:,} elements; split it")
    page = _parse(markup)
    if page.select_one("body.argmine-page"):
        raise InputError("it is argmine's view of documents; convert them to json to read them back")

    def leave_out(what: str, elements: Iterable["Element"]) -> None:
        before = _words(page)
        for element in elements:
            element.extract()
        context.omitted[f"left out words {what}"] += max(0, before - _words(page))

    title = "".join(each.text for each in page.select("head > title"))
    hidden, struck = _apply_styles(page)
    if not re.search("background|bgcolor|stylesheet", markup, re.IGNORECASE):  # so the page is white
        hidden += [each for each in page.select("[style]") if _WHITE.search(each.attr("style") or "")]
    page.remove(_NO_TEXT)
    leave_out("that are hidden", [*hidden, *page.select(_HIDDEN)])
    leave_out("that are struck out", [*struck, *page.select(_STRUCK)])
    leave_out("that mark footnotes", [each for each in page.select(_FOOTNOTE_MARKS) if len(each.text.strip()) < 12])
    _spell_scripts(page)
    words = _words(page)
    links = page.select("a[href]:not([href^='#'], p *)")
    is_from_a_site = len(links) > _MOST_LINKS or page.select_one(f"{_FURNITURE}, main, article")
    page.remove(f":is({_FURNITURE}):not(:has(h1, main))")
    if is_from_a_site:
        page = _article(page, title)
    context.omitted["left out words around the article, as in menus and comments"] += max(0, words - _words(page))
    if not (text := _text(page)):
        raise InputError("the page has no text of its own; if a script fills it, copy the text from a browser")
    return [Document(context.name, text)]


def decoded(cell: str) -> str:
    """Decode the HTML in a cell of a table. A cell without any is returned unchanged.

    Examples
    --------
    >>> decoded("It isn&#39;t fair.<br>3 < 5"), decoded("Use <b> in R&D; a<b and c>d")
    ("It isn't fair.\\n3 < 5", 'Use <b> in R&D; a<b and c>d')
    """
    if "<" not in cell or not any(re.match("</|<br|<p", tag, re.IGNORECASE) for tag in re.findall(_TAG, cell)):
        return _ENTITY.sub(lambda found: html5.get(found[1], found[0]) if found[1] else unescape(found[0]), cell)
    markup = re.sub(rf"({_TAG}|&#?\w+;)|[<&]", lambda found: found[1] or escape(found[0]), cell)
    fragment = _parse(re.sub(r"(?<!>)\r?\n", "<br>", markup))
    fragment.remove(_STRUCK)
    _spell_scripts(fragment)
    return _text(fragment)


def _parse(markup: str) -> "Element":
    import turbohtml

    page = turbohtml.parse(markup).root
    assert page
    return page


def _words(element: "Element") -> int:
    return sum(len(string.split()) for string in element.strings)


def _article(page: "Element", title: str) -> "Element":
    """Return the article under its headline, or the page itself if trafilatura finds all of it or only a headline."""
    from trafilatura import extract

    longest = max(page.select("article"), key=_words, default=None)
    for teaser in page.select("article:has(:is(h1, h2, h3, h4) > a[href]):not(:has(p ~ p, article))"):
        if teaser != longest:
            teaser.extract()
    article = _parse(extract(page.html, output_format="html", include_comments=False, fast=True) or "")
    found, headings = squeezed(article.text), page.select("h1")
    if found == squeezed(page.text) or found in squeezed("".join(each.text for each in headings)):
        return page
    for last in article.select("body > :is(p, table):last-child:not(:first-child)"):
        if _words(last) <= _LONGEST_PROMPT and not re.search(r"[.!?。]", last.text):
            last.extract()
    headlines = [each for each in headings if squeezed(each.text) in squeezed(title or each.text)]
    if len(headlines) == 1 and squeezed(headlines[0].text) not in found:
        article.insert(0, headlines[0])
    return article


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
    value = {name: style[name].lower() for name in style}

    def is_at_most(name: str, most: float) -> bool:
        number = re.match(r"-?\d*\.?\d+", value[name])
        return number is not None and float(number[0]) <= most

    return (
        value["display"] == "none"
        or value["visibility"] in ("hidden", "collapse")
        or (value["position"] != "static" and (is_at_most("left", -999) or is_at_most("top", -999)))
        or (value["overflow-y"] == "hidden" and is_at_most("max-height", 0))
        or (value["overflow-y"] == "hidden" and value["position"] == "absolute" and value["height"] in ("0", "1px"))
        or (is_at_most("font-size", 0) and not element.select_one("*"))  # else its children set sizes of their own
        or (is_at_most("opacity", 0) and not element.closest("[data-aos]") and not element.select_one("h1, p + p"))
    )


def _spell_scripts(page: "Element") -> None:
    for script in reversed(page.select("sup, sub")):
        script.text = (raised if script.tag == "sup" else lowered)(script.text)
        script.unwrap()


def _text(page: "Element") -> str:
    """Collapse the spaces as a browser does, with a line end for each `br` and a blank line between blocks."""
    from turbohtml import Text

    for verbatim in page.select("pre"):
        verbatim.text = verbatim.text.replace("\n", _LINE_END)
    for line_break in page.select("br"):
        line_break.replace_with(Text(_LINE_END))
    for block in page.select(_BLOCKS):
        block.insert(0, Text(_PARAGRAPH_END))
        block.append(Text(_PARAGRAPH_END))
    text = re.sub(f" ?{_LINE_END} ?", "\n", re.sub(r"[ \t\r\n\f]+", " ", page.text.replace("\xad", "")))
    return "\n\n".join(filter(None, map(str.strip, text.split(_PARAGRAPH_END))))
