"""The PDFs are drawn here, a string at a time, in the orders and with the oddities of other programs."""

import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import argmine
from argmine.errors import InputError
from support import notes, pdf, read_one, save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

TEXT = (
    "The old bridge is closed to lorries, and the new one has not been begun, although the money was voted three years "
    "ago. Nobody at the town office can say when it will be, and meanwhile the ferry takes what it can. Every week of "
    "delay sends another thousand lorries through the village, past the school and the surgery and most of the houses."
)
LINES = textwrap.wrap(TEXT, 30)


def at(x, y, text, size=10, before=""):
    return f"q BT {before} /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


def column(lines, x=72, top=700):
    return [at(x, top - 12 * number, line) for number, line in enumerate(lines)]


def by_row(*columns):
    return [each for row in zip(*columns, strict=True) for each in row]


def read(folder, *pages):
    return read_one(folder, "a.pdf", pdf(*("".join(page).encode("cp1252") for page in pages))).text


LEFT, RIGHT = column(LINES[:6]), column(LINES[6:], 300)
PAGES = {
    "three columns, by row": by_row(*(column(LINES[4 * n : 4 * n + 4], 40 + 180 * n) for n in range(3))),
    "uneven columns, by row": by_row(LEFT, column(LINES[6:], 300, 695)),
    "the right column first": RIGHT + LEFT,
    "from the bottom up": column(LINES)[::-1],
    "numbers on the right": by_row(column(LINES), column(map(str, range(95, 107)), 500)),
    "numbers drawn last": column(LINES) + column(map(str, range(1, 13)), 40),
    "numbers in the lines' strings": column(f"{number}  {line}" for number, line in enumerate(LINES, 11)),
    "every fifth number": [*column(LINES), at(40, 652, "5"), at(40, 592, "10")],
    "printed twice": column(LINES) + column(LINES, 72.4, 700.3),
    "upside down": ["-1 0 0 -1 595 842 cm ", *column(LINES)],
    "a stamp in the margin": [*column(LINES), "q 0 1 -1 0 30 300 cm ", at(0, 0, "arXiv:2401.00001"), "Q "],
    "white, unpainted and off the page": [
        *column(LINES),
        at(72, 500, "Hush", before="1 g"),
        at(72, 480, "Hush", before="3 Tr"),
        at(700, 460, "Hush"),
    ],
    "a scan's invisible layer": ["3 Tr ", *column(LINES)],
    "white on black": ["0 0 595 842 re f 1 g ", *column(LINES)],
    "a number at the foot": [*column(LINES), at(290, 40, "- 7 -")],
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_read_as_it_is_seen(tmp_path, name):
    assert read(tmp_path, PAGES[name]) == TEXT


def test_heads_that_differ_from_page_to_page_are_dropped(tmp_path):
    heads = ["1 Bridges", "Ferries 2", "3 Lorries", "Schools 4"]
    pages = [[at(72, 780, head, 9), *column(LINES[3 * n : 3 * n + 3])] for n, head in enumerate(heads)]
    assert read(tmp_path, *pages) == TEXT


def test_numbered_headings_and_items_stay(tmp_path):
    items = ["Close the road to all lorries.", "Mend the old bridge.", "Ask the people."]
    page = by_row(column("123", 50), column(items))
    text = read(tmp_path, *([at(50, 740, f"Question {number}", 14), *page] for number in (1, 2)))
    assert text.split() == " ".join(f"Question {n} 1 {items[0]} 2 {items[1]} 3 {items[2]}" for n in (1, 2)).split()


def test_a_footnote_comes_after_the_paragraph_that_it_interrupts(tmp_path):
    first = [*LEFT, at(72, 90, "See the minutes of the council.", 8)]
    assert read(tmp_path, first, column(LINES[6:])) == f"{TEXT}\n\nSee the minutes of the council."


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("long-", "term", "long-term"),
        ("with-", "out", "without"),
        ("house-", "holds", "households"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("anti-", "European", "anti-European"),
        ("COVID-", "19", "COVID-19"),
        ("20-", "year", "20-year"),
        ("GOVERN-", "MENT", "GOVERNMENT"),
        ("Harbu-", "ry", "Harbury"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("co-operate and co-", "operate", "co-operate and co-operate"),
        ("this—", "that", "this—that"),
    ],
)
def test_hyphens_at_the_ends_of_lines(tmp_path, end, start, joined):
    lines = [f"The council said that the word was {end}", f"{start} and nothing else."]
    assert read(tmp_path, column(lines)) == f"The council said that the word was {joined} and nothing else."


def test_german_compounds_are_joined(tmp_path):
    lines = ["Die Stadt muss den Platz vor dem Schul-", "hof sperren, weil dort viele Kinder spielen und rennen."]
    assert "Schulhof" in read(tmp_path, column(lines))


def test_raised_and_struck_characters(tmp_path):
    page = [at(72, 700, "It is not 10"), at(117.6, 704, "6", 7), "88.5 703 m 103 703 l S 72 698 m 80 698 l S"]
    assert read(tmp_path, page) == "It is 10⁶"


def test_pages_that_cannot_be_read_rightly_are_named(tmp_path):
    table = [at(72 + 90 * x, 700 - 14 * y, f"{x}.{y}") for y in range(8) for x in range(4)]
    with notes() as told:
        read(tmp_path, column(LINES), [], table)
    assert [note.rpartition(": ")[2] for note in told] == ["page 2 (1)", "page 3 (1)"]


PLACES = st.sampled_from([40, 72, 72.3, 80, 300, 688, 696, 700, 800])
STRINGS = st.sampled_from(
    ["1", "2", "3", "a", "T", "go-", "¨", "•", "\xad", "It ends.", "2 and so the line goes on for long"]
)


@pytest.mark.slow
@given(
    st.lists(st.lists(st.tuples(PLACES, PLACES, STRINGS, st.sampled_from([0.01, 7, 10, 30])), max_size=25), max_size=3)
)
def test_any_arrangement_is_read_and_its_body_kept(tmp_path_factory, pages):
    pages = [
        [at(72, 400, f"Body{letter}"), *(at(*each) for each in page)]
        for letter, page in zip("abcd", [[], *pages], strict=False)
    ]
    text = read(tmp_path_factory.mktemp("pdf"), *pages)
    assert sorted(re.findall("Body.", text)) == [f"Body{each}" for each in "abcd"[: len(pages)]]


def test_threads_and_a_damaged_file_do_not_disturb_the_next(tmp_path):
    save(tmp_path, {f"{number}.pdf": pdf(at(72, 700, f"Text {number}.").encode()) for number in range(6)})
    with pytest.raises(InputError, match="damaged"):
        read_one(tmp_path, "bad.pdf", b"%PDF-1.4 nothing")
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(argmine.read, (tmp_path / f"{number}.pdf" for number in range(6)))
    assert [each.text for (each,) in found] == [f"Text {number}." for number in range(6)]


@pytest.mark.parametrize(
    "caption", ["Figure 2: Lorries by week.", "Table IV. Lorries by week", "Fig. 3 Lorries by week"]
)
@pytest.mark.parametrize("place", ["top", "foot", "middle"])
def test_a_caption_comes_after_the_paragraph_that_it_interrupts(tmp_path, caption, place):
    rest = column(LINES[6:], top=400)
    pages = {
        "top": [LEFT, [at(72, 440, caption), *rest]],
        "foot": [[*LEFT, at(72, 440, caption)], rest],
        "middle": [[*LEFT, at(72, 440, caption), *rest]],
    }
    assert read(tmp_path, *pages[place]) == f"{TEXT}\n\n{caption}"


def test_a_table_comes_after_the_paragraph_that_it_interrupts(tmp_path):
    table = [*by_row(column(["Week", "One"]), column(["Lorries", "Many"], 160)), at(72, 660, "Table 1: Counts.")]
    text = read(tmp_path, LEFT, table + column(LINES[6:], top=600))
    assert text.startswith(f"{TEXT}\n\nWeek Lorries") and text.endswith("\n\nTable 1: Counts.")


@pytest.mark.parametrize("pitch", [15, 18, 24])
def test_a_sentence_is_not_cut_where_the_line_spacing_changes(tmp_path, pitch):
    lines = [
        "The figures were given to us by the",
        "Harbour Board, and also by the Port",
        "[its owner], whom we thank.",
    ]
    wide = [at(72, 500 - pitch * number, line) for number, line in enumerate(lines)]
    assert read(tmp_path, column(LINES) + wide) == f"{TEXT}\n\n{' '.join(lines)}"


@pytest.mark.parametrize(("tracking", "space"), [(0, 130), (0, 190), (1.2, 280)])
def test_words_are_separated_by_narrow_gaps_but_spaced_letters_are_not(tmp_path, tracking, space):
    words = ["We", "pay", "hotel", "rooms", "all", "winter", "now."]
    shown = f" -{space} ".join(f"({word})" for word in words)
    assert read(tmp_path, [f"BT /F 10 Tf {tracking} Tc 72 700 Td [{shown}] TJ ET"]) == " ".join(words)
