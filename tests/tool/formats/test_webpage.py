# ruff: noqa: E501
import json
import re
import zipfile
from collections import Counter
from statistics import harmonic_mean, mean

import pytest

from support import ROOT, read_one

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

FIRST = "Our town should keep its library open on Sundays, because many pupils have no quiet desk at home, and the weekend is when they study."
SECOND = "Some councillors answer that few people came during the trial, but it was never announced, and the road was closed at the time."
MENU = "".join(f"<li><a href='/{word}'>{word}</a>" for word in ("Home", "News", "Sport", "Weather", "Jobs", "Shop"))
COMMENTS = "<p>I disagree with all of this, because nobody that I know has set foot in a library for years.</p>" * 9


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<style>#a b{display:none}</style><p id=a>Go <b>not </b>now.", "Go now."),
        ("<style>.a{display:none} .a.open{display:block}</style><p class='a open'>Go.<p class=a>Hush.", "Go."),
        ("<style>@media screen{.a{display:none}} @media print{.b{display:none}}</style><p class=a>Hush.<p class=b>Go.", "Go."),
        ("<style>.a{display:none} @media (min-width:40em){.a{display:block}}</style><p class=a>Go.", "Go."),
        ("<style media=print>p{display:none}</style><p>Go.", "Go."),
        ("<style>body{display:none} p::after{display:none}</style><p>Go.", "Go."),
        ("<style>.a{position:absolute;left:-10000px}</style><p>Go.<p class=a>Hush.", "Go."),
        ("<p>Go.<span style='font-size:0'>Hush.</span><span style='opacity:0'>Hush.</span>", "Go."),
        ("<p>Go.<span style='color:#FFF'>Hush.</span>", "Go."),
        ("<body bgcolor=black><p style='color:white'>Go.", "Go."),
        ("<div style='font-size:0'><p style='font-size:16px'>Go.</div>", "Go."),
        ("<style>.c1{text-decoration:line-through}.c2{vertical-align:super}</style>Go <span class=c1>not </span>10<span class=c2>6</span>", "Go 10⁶"),
        ("<p>Go <span style='text-decoration-line: line-through'>not </span><strike>ever </strike>now.", "Go now."),
        ("<p>CO<sub>2</sub> on the 1<sup>st</sup>, 2<sup>k</sup>.<a href='#fn1'><sup>1</sup></a>", "CO₂ on the 1st, 2^k."),
        ("<p>Go.<sup class=reference><a href='#cite_note-3'>[3]</a></sup> Now.", "Go. Now."),
        ("<p><ruby>宿題<rp>(<rt>しゅくだい<rp>)</ruby> gov&shy;ern&shy;ment", "宿題 government"),
        ("<h1>Cookies</h1><section id=informed-consent><p>Ask first.</section><p>Go.", "Cookies\n\nAsk first.\n\nGo."),
        ("<p><a href=a>One study</a> and <a href=b>another study</a> agree.", "One study and another study agree."),
        ("<form><h1>Title</h1><p>Go.</p><button>Send</button></form>", "Title\n\nGo."),
    ],
)  # fmt: skip
def test_the_text_is_what_a_browser_shows(tmp_path, markup, text):
    assert read_one(tmp_path, "a.html", markup).text == text


@pytest.mark.parametrize(
    "page",
    [
        "<header><h1>The Paper</h1><ul>{menu}</ul></header><main><article><h1>Title</h1><p>{first}<div class=ad-slot>Buy"
        " now</div><p>{second}<div class=share-tools>Share this</div></article><section id=comments>{comments}</section>"
        "</main>",
        "<div id=top><ul>{menu}</ul></div><div class=with-sidebar><h1>Title</h1><div class=story><p>{first}<p>{second}"
        "</div><div class=sidebar><p>Read our other stories, which are all very good.</div></div><div>© The Paper</div>",
        "<div class=cookieBanner>{comments}</div><h1>Title</h1><p>{first}<p>{second}",
        "<ul>{menu}</ul><h1>Title</h1><div class=part><p>{first}</div><div class=promo>Subscribe</div><div class=part>"
        "<p>{second}</div><div class=comments-area>{comments}</div>",
        "<nav>{menu}</nav><h1>Title</h1><article><p>{first}</article><article><p>{second}</article><p>Log in to reply",
        "<div aria-hidden=true><article class=tag-social><h1>Title</h1><p>{first}<p>{second}</article><article><h2>More"
        "</h2><p>A teaser.</article></div><div role=dialog>{comments}</div>",
        "<table><tr><td><ul>{menu}</ul><td><h1>Title</h1><p>{first}<p>{second}</table>",
    ],
    ids=["semantic", "divs", "banner", "cut by advertisements", "thread", "behind a dialog", "table"],
)
def test_the_article_is_read_without_what_surrounds_it(tmp_path, page):
    markup = page.format(menu=MENU, comments=COMMENTS, first=FIRST, second=SECOND)
    assert read_one(tmp_path, "a.html", markup).text.split("\n\n") == ["Title", FIRST, SECOND]


def test_the_densest_part_is_not_taken_for_the_whole(tmp_path):
    dense = [f"{FIRST} That is reason {number}." for number in range(5)]
    page = f"<nav>{MENU}</nav><h1>Title</h1><p>Lead.<section><p>{'<p>'.join(dense)}</section><section><p>{SECOND}</section><table><td>Visits: 12</table>"
    assert read_one(tmp_path, "a.html", page).text.split("\n\n") == ["Title", "Lead.", *dense, SECOND]


def test_the_articles_of_real_pages_are_found_as_well_as_the_manual_says(real_formats, tmp_path):
    """The measure of the article extraction benchmark: F1 of the pages' mean precision and recall in word 4-grams."""

    def grams(text):
        words = re.findall(r"\w+", text)
        return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))

    with zipfile.ZipFile(real_formats / "news-pages.zip") as archive:
        articles = json.loads(archive.read("articles.json"))
        pages = {name: archive.read(name) for name in articles}
    scores = []
    for name, page in pages.items():
        found, article = grams(read_one(tmp_path, name, page).text), grams(articles[name])
        scores.append([(found & article).total() / each.total() for each in (found, article)])
    precision, recall = map(mean, zip(*scores, strict=True))
    f1 = harmonic_mean([precision, recall])
    figures = f"{len(pages)} pages, F1 is {f1:.3f} (precision {precision:.3f}, recall {recall:.3f})".replace(
        " 0.", " ."
    )
    print(figures)
    assert f1 >= 0.955 and figures in " ".join((ROOT / "docs/formats.md").read_text("utf-8").split())


def test_teasers_before_the_article_are_left_out(tmp_path):
    teasers = "".join(f"<article><h3><a href=/{n}>Soup {n}</a></h3><p>{SECOND}</article>" for n in range(3))
    page = f"<main>{teasers}</main><main><article><h1><a href=/a>Title</a></h1><p>{FIRST} {SECOND}</article></main>"
    assert read_one(tmp_path, "a.html", page).text.split("\n\n") == ["Title", f"{FIRST} {SECOND}"]


def test_an_essay_that_cites_many_links_is_read_whole(tmp_path):
    page = "<title>Draft</title><h1>Title</h1>" + f"<p><a href=/a>{FIRST}</a>" * 9 + "<h2>End</h2>"
    assert read_one(tmp_path, "a.html", page).text.split("\n\n") == ["Title", *[FIRST] * 9, "End"]


def test_a_page_of_comments_is_read(tmp_path):
    page = f"<nav>{MENU}</nav><h1>Title</h1><div id=comments><p>{FIRST}<p>{SECOND}</div>"
    assert read_one(tmp_path, "a.html", page).text.split("\n\n") == ["Title", FIRST, SECOND]


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("latin1", "cp1252", "It’s €5"),
        ("us-ascii", "cp1252", "It’s €5"),
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-9", "cp1254", "İyi “şey”"),
        ("iso-8859-1", "utf-8", "It’s café"),
    ],
)
def test_a_declared_encoding_is_taken_as_browsers_take_it(tmp_path, declared, encoding, text):
    assert read_one(tmp_path, "a.html", f"<meta charset={declared}><p>{text}".encode(encoding)).text == text
