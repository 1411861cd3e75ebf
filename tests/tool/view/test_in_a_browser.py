import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

import argmine
from argmine import Relation
from argmine.corpora.bundled import marked_up
from argmine_tool.analysis import count, groups_of, recurring_claims
from argmine_tool.analysis.example import consultation
from argmine_tool.view import claims
from argmine_tool.view.svg import svg
from support import HOSTILE, debate, hostile

pytestmark = pytest.mark.slow


def long_essay():
    words = "Wide Windows, " * 9 + "and a-very-long-word" * 8
    parts = (f"[P{'+-'[n % 4 == 0]}{max(1, n - 1 - n % 3)} {words[: 30 + 9 * n]}]" for n in range(2, 31))
    return marked_up("long", "[C Go]. " + ". ".join(parts))


@pytest.fixture
def visit(browser, tmp_path):
    def visit(*shown, width=1200, script=True, show=""):
        (path,) = argmine.write(shown, tmp_path, "html", overwrite=True, show=show)
        tab, events = browser.new_page(viewport={"width": width, "height": 700}, java_script_enabled=script), []
        tab.on("request", lambda request: events.append(request.url))
        tab.on("pageerror", events.append)
        tab.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
        tab.goto(path.as_uri())
        assert events == [path.as_uri()]
        return tab

    return visit


def test_pointing_at_a_component_lights_up_its_links(visit):
    tab = visit(debate(), debate("other"))
    for pointed in ('#d0 mark[data-n="1"]', "#d0-1"):  # the objection, in the text and in the graph
        tab.hover(pointed)
        assert tab.locator("mark.near").all_inner_texts() == ["Close the road", "It is the short way", "few use it"]
        tab.mouse.move(0, 0)
        expect(tab.locator(".near")).to_have_count(0)


def test_text_stays_text_in_the_page(visit):
    tab = visit(hostile(), debate())
    assert (tab.locator("script").count(), tab.locator("#d0 :is(u, i)").count()) == (1, 0)
    assert (tab.inner_text("mark"), tab.inner_text("h2")) == (HOSTILE, hostile().id)


def test_clicks_lead_to_the_other_pane_and_to_targets_and_the_panes_follow_each_other(visit):
    essay = long_essay()
    tab = visit(replace(essay, relations=[*essay.relations, Relation("far", "T30", "T1", "supports")]))
    expect(tab.locator("#d0-29")).not_to_be_in_viewport()
    tab.click('mark[data-n="29"]')
    expect(tab.locator("#d0-29")).to_be_in_viewport()
    tab.click('#d0-29 a[href="#d0-0"]')
    for target in ("#d0-0", 'mark[data-n="0"]'):
        expect(tab.locator(target)).to_be_in_viewport()
    tab.keyboard.press("Tab")
    expect(tab.locator(":focus")).to_have_css("outline-style", "solid")
    tab.hover(".text")
    tab.mouse.wheel(0, 700)
    expect(tab.locator("#d0-0")).not_to_be_in_viewport()


@pytest.mark.parametrize("width", [390, 900, 1366])
def test_a_long_document_fits_any_width_and_is_printed_whole_even_without_the_script(visit, width):
    tab = visit(long_essay(), width=width, script=False)
    tab.mouse.wheel(0, 900)
    text, graph = (tab.locator(pane).bounding_box() for pane in (".text", ".graph"))
    assert text["x"] + text["width"] <= graph["x"] or text["y"] + text["height"] <= graph["y"]
    assert tab.evaluate("[document.documentElement, ...document.querySelectorAll('.panes > *')]"
                        ".every(each => each.scrollWidth <= each.clientWidth)")  # fmt: skip
    tab.emulate_media(media="print")
    assert tab.eval_on_selector_all(".panes > *", "panes => panes.every(p => p.scrollHeight <= p.clientHeight)")
    expect(tab.locator("mark").last).to_have_css("print-color-adjust", "exact")


def test_the_contents_can_be_searched_and_returned_to(visit):
    tab = visit(long_essay(), debate())
    assert "Close the road" in tab.inner_text("nav")
    tab.click("nav a[href='#d1']")
    tab.click("#d1 .back")
    expect(tab.locator("nav")).to_be_in_viewport()
    tab.fill("nav input", "CARS race")
    assert tab.locator("h2:visible").all_inner_texts() == tab.locator("nav a:visible").all_inner_texts() == ["debate"]


@pytest.mark.parametrize("query", ["isn't safe ", " “Isn’t  SAFE”", "cafe - bar", "residents"])
def test_the_search_finds_words_as_they_are_typed_and_the_shown_columns(visit, query):
    wanted = argmine.Document("wanted", "The café – bar\nisn’t safe.", metadata={"group": "Residents"})
    tab = visit(debate(), wanted, show="group")
    tab.fill("nav input", query)
    assert tab.locator("h2:visible").all_inner_texts() == ["wanted"]


def test_on_a_phone_a_jump_shows_its_document_and_only_that_is_printed(visit):
    tab = visit(*(replace(long_essay() if n % 7 == 0 else debate(), id=f"text {n}") for n in range(40)), width=390)
    tab.click("nav a[href='#d30']")
    expect(tab.locator("#d30 h2")).to_be_in_viewport()
    assert len(re.findall(rb"/Type /Page\b", tab.pdf())) == 1
    tab.click("#d30 [rel=next]")
    expect(tab.locator("h2:visible")).to_have_text(["text 31"])
    tab.click("#d31 .back")
    expect(tab.locator("nav input")).to_be_in_viewport()


def test_the_page_of_claims_prints_without_its_texts_and_leads_to_them(browser):
    documents = consultation()
    tab = browser.new_page()
    tab.set_content(claims.page(recurring_claims(documents, similarity=1), documents, groups_of(count(documents))))
    tab.emulate_media(media="print")
    expect(tab.locator("section:visible")).to_have_count(0)
    tab.locator("summary").first.click()
    link = tab.locator("article a").nth(1)
    name = link.inner_text()
    link.press("Enter")
    expect(tab.locator("h2:visible")).to_have_text([name])


def test_thirty_components_stay_within_their_svg_boxes(browser):
    tab = browser.new_page()
    tab.set_content(svg(long_essay()))
    overflows = tab.eval_on_selector_all(
        ".box", "boxes => boxes.map(box => box.getBBox().width - box.firstChild.getBBox().width)"
    )
    assert len(overflows) == 30 and max(overflows) < 0.01


def test_the_search_finds_all_its_words_anywhere_and_previous_and_next_keep_to_the_hits(visit):
    texts = ["Buses.", "Parking is dear here.", "Parking.", "Dear council, about parking.", "Trees."]
    tab = visit(*(argmine.Document(f"text{n}", text) for n, text in enumerate(texts)))
    tab.fill("nav input", "dear parking")
    assert tab.locator("nav a:visible").all_inner_texts() == ["text1", "text3"]
    tab.click("nav a[href='#d1']")
    expect(tab.locator("[rel]:visible")).to_have_text(["Next →"])
    tab.click("#d1 [rel=next]")
    expect(tab.locator("h2:visible")).to_have_text(["text3"])
    expect(tab.locator("[rel]:visible")).to_have_text(["← Previous"])
    tab.click("#d3 .back")
    tab.fill("nav input", '"is dear" parking')
    assert tab.locator("nav a:visible").all_inner_texts() == ["text1"]
    tab.fill("nav input", "")
    tab.click("nav a[href='#d1']")
    tab.click("#d1 [rel=next]")
    expect(tab.locator("h2:visible")).to_have_text(["text2"])


@pytest.mark.parametrize(("copies", "address"), [(1, ""), (2, ""), (2, "#d1")])
def test_a_long_document_begins_on_the_first_printed_page(visit, copies, address):
    tab = visit(*(replace(long_essay(), id=f"essay{n}") for n in range(copies)))
    tab.goto(tab.url + address)
    assert "Wide Windows" in PdfDocument(tab.pdf())[0].get_textpage().get_text_range()
