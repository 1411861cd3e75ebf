import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations, cycle

import pandas as pd
import pytest
from hypothesis import assume, given
from lxml import etree, html

import argmine
from argmine import Relation
from argmine.corpora.bundled import marked_up
from argmine_papers import document_figures
from argmine_papers.lab import tables
from argmine_papers.lab.cells import cells
from argmine_papers.lab.style import render
from argmine_tool.view import geometry
from argmine_tool.view.html import page
from argmine_tool.view.svg import svg
from argmine_tool.view.terminal import tree
from strategies import documents
from support import HOSTILE, debate, hostile


@given(document=documents())
def test_every_component_and_relation_is_drawn_and_no_boxes_overlap(document):
    drawing = geometry.layout(document)
    assert sorted(box.component.id for box in drawing.boxes) == sorted(each.id for each in document.components)
    assert sorted(arrow.link.relation.id for arrow in drawing.arrows) == sorted(each.id for each in document.relations)
    assert all(above.y + above.height < below.y for above, below in combinations(drawing.boxes, 2))
    assert all(
        0 <= x <= drawing.width and 0 <= y <= drawing.height for arrow in drawing.arrows for x, y in arrow.points
    )
    etree.fromstring(svg(document))


def test_the_terminal_tree():
    assert tree(debate(), 60).splitlines() == [
        "debate",
        "Claim: Close the road",
        "├─ attack ← Premise: It is the short way",
        "│  └─ attack ← Premise: few use it",
        "└─ linked support ← Premise: Children cross it",
        "   └─ linked support ← Premise: cars race there",
    ]
    assert tree(argmine.Document("empty", "")) == "empty\n(no argument found)"


def test_the_terminal_names_a_second_target():
    graph = marked_up("d", "[C Go]. [C Take the warm coat that hangs behind the kitchen door]. [P+1 It is cold].")
    source, target = graph.components[2].id, graph.components[1].id
    graph = replace(graph, relations=[*graph.relations, Relation("second", source, target, "reason", confidence=0.2)])
    assert tree(graph).splitlines()[2:4] == [
        "└─ supports ← Premise: It is cold",
        "      also reason 20% (doubtful) → Take the warm coat that hangs behind the kitchen…",
    ]


@given(document=documents())
def test_the_terminal_shows_every_link(document):
    assume(not re.search("[←→]", str(document.to_dict())))
    assert len(re.findall("[←→]", tree(document))) == len(document.links(stances=True))


def test_the_terminal_tree_shows_a_cycle_and_no_control_character():
    shown = tree(replace(marked_up("d", "[P+2 Red \x1b31m\x9b], [P+1 green]."), id="\x07"))
    assert "Red" in shown and "green" in shown and shown.replace("\n", "").isprintable()


@pytest.mark.slow
def test_a_document_draws_itself_however_it_was_imported():
    program = "from argmine.document import Document; assert 'Hello' in Document('d', 'Hello')._repr_html_()"
    subprocess.run([sys.executable, "-c", program], check=True)


@given(document=documents(brat=True))
def test_the_marked_up_text_is_the_text(document):
    assert html.fromstring(document._repr_html_()).find_class("text")[0].text_content() == document.text


def test_text_stays_text_in_svg_plots_and_tables():
    drawing = etree.fromstring(svg(hostile()))
    assert HOSTILE in "".join(drawing.itertext())
    assert {etree.QName(each).localname for each in drawing.iter()}.isdisjoint({"script", "b", "i", "u"})
    for draw in (document_figures.text_and_tree, document_figures.listing_and_diagram):
        figure = draw(hostile())
        with_dollars = [each for each in figure.axes[0].texts if "$" in each.get_text()]
        assert with_dollars and not any(each.get_parse_math() for each in with_dollars)
        assert b"<script>" not in re.sub(rb"<!--.*?-->", b"", render(figure, "svg")["svg"])

    table = cells({name: pd.DataFrame({"link": [0.5]}) for name in (HOSTILE, "=1+1")})
    assert r"\textless{}/script\textgreater{} \$x\_1\$ 50\% \& more =1+1 & .500" in tables.as_latex(
        tables.grid(table), ""
    )
    assert r"\</script\> \$x\_1\$ 50% \& more =1+1 | .500" in tables.as_markdown(tables.grid(table), "")
    assert "\n'=1+1,link,0.5,,1,\n" in tables.as_csv(table)


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_a_figure_is_the_same_bytes_each_time(kind):
    first, second = (render(document_figures.text_and_tree(debate()), kind)[kind] for _ in range(2))
    assert first == second and b"Date" not in first


def test_each_confidence_stands_beside_its_own_part():
    document = marked_up("d", "[C Go], [P+1 it is late].")
    sure, unsure = replace(document.components[1], confidence=1.0), replace(document.relations[0], confidence=0.53)
    document = replace(document, components=[document.components[0], sure], relations=[unsure])
    for drawing in (html.fromstring(document._repr_html_()).text_content(), svg(document), tree(document)):
        assert "Premise 100%" in drawing and "supports 53%" in drawing


@pytest.mark.parametrize(("confidence", "doubtful"), [(0.29, True), (0.299, False), (0.3, False), (None, False)])
def test_a_doubtful_link_is_drawn_as_doubtful_in_every_view(confidence, doubtful):
    document = marked_up("d", "[C Go], [P+1 it is late].")
    document = replace(document, relations=[replace(document.relations[0], confidence=confidence)])
    shown = html.fromstring(page([document]))
    for words in (shown.find_class("link")[0].text_content(), svg(document), tree(document)):
        assert ("doubtful" in words) == doubtful
    assert ("doubtful" in shown.find_class("branch")[0].classes) == ("└?" in tree(document)) == doubtful


def test_every_view_says_that_a_document_holds_no_argument():
    recipe = argmine.Document("recipe", "Boil the egg.")
    shown = html.fromstring(page([recipe, debate()]))
    views = [shown.find(".//nav//li"), shown.find_class("graph")[0], etree.fromstring(svg(recipe))]
    assert all("no argument found" in "".join(each.itertext()).lower() for each in views)
    assert "no argument found" in tree(recipe) and "No argument found" in recipe._repr_html_()


def test_a_type_has_one_colour_on_a_page_and_the_legend_explains_it():
    def typed(name, *types):
        parts = [replace(each, type=kind) for each, kind in zip(debate().components, cycle(types))]
        return replace(debate(name), components=[replace(parts[0], confidence=0.5), *parts[1:]])

    shown = html.fromstring(
        page([typed("a", "fact", "policy", "reference", "testimony", "value"), typed("b", "value")])
    )
    colours = {(box.findtext(".//b").split()[1], box.get("style")) for box in shown.find_class("box")}
    assert len(colours) == len(dict(colours)) == len(set(dict(colours).values())) == 5
    assert colours == {(each.text, each.get("style")) for each in shown.find_class("swatch")}
    legend = html.fromstring(typed("a", "fact")._repr_html_()).find_class("legend")[0].text_content()
    assert all(word in legend for word in ("fact", "support", "attack", "undercut", "linked premises", "confidence"))
