"""The PDFs are printed by a real browser, in the layouts that essays and papers have."""

import shutil

import pytest

from argmine.errors import InputError
from support import missing, notes, read_one

pytestmark = pytest.mark.slow

SENTENCES = [
    "The old bridge is closed to lorries, and the new one has not been begun.",
    "Nobody at the town office can say when it will be, although the money was voted three years ago.",
    "Meanwhile the ferry takes what it can.",
    "Every week of delay sends another thousand lorries through the village.",
    "I think that we should wait no longer.",
]
PARAGRAPHS = [" ".join((SENTENCES * 3)[n % 5 : n % 5 + 3 + n % 4]) for n in range(18)]
PAGE = "<h1>On bridges</h1><main>" + "".join(f"<p>{each}</p>" for each in PARAGRAPHS) + "</main>"
LAYOUTS = {
    "spaced": "",
    "indented": "p {margin: 0; text-indent: 2em; text-align: justify}",
    "double-spaced": "p {margin: 0; text-indent: 3em; line-height: 2.2}",
    "two columns": "main {columns: 2; column-gap: 3em} p {margin: 0; text-indent: 1.5em; text-align: justify}",
}


@pytest.fixture(scope="module")
def printed():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()

        def printed(markup):
            page.set_content(markup)
            footer = '<div style="font-size: 9px; margin: auto">Essays, page <span class="pageNumber"></span></div>'
            margins = dict.fromkeys(("top", "bottom", "left", "right"), "2cm")
            furniture = {
                "display_header_footer": "<main>" in markup,
                "header_template": "<p>",
                "footer_template": footer,
            }
            return page.pdf(format="A5", margin=margins, **furniture)

        yield printed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_paragraphs_are_kept_across_lines_columns_and_pages(tmp_path, printed, layout):
    with notes() as told:
        document = read_one(
            tmp_path, "a.pdf", printed(f"<style>body {{font-size: 13px}} {LAYOUTS[layout]}</style>{PAGE}")
        )
    assert document.text.split("\n\n") == ["On bridges", *PARAGRAPHS]
    assert "running heads" in told[0]


def test_a_word_that_was_hyphenated_is_joined(tmp_path, printed):
    markup = "<p>It went well, and a well-<br>known mayor blamed the govern-<br>ment."
    assert (
        read_one(tmp_path, "a.pdf", printed(markup)).text
        == "It went well, and a well-known mayor blamed the government."
    )


def test_a_scan_is_refused_and_a_scanned_page_counted(tmp_path, printed):
    picture = '<svg width="99" height="99"><circle r="90"/></svg>'
    with pytest.raises(InputError, match=r"scanned.*OCR"):
        read_one(tmp_path, "a.pdf", printed(picture))
    with notes() as told:
        assert read_one(tmp_path, "a.pdf", printed(f'<p style="break-after: page">Go.</p>{picture}')).text == "Go."
    assert told[0].endswith("may be scanned: page 2 (1)")


@pytest.mark.parametrize(
    "text",
    [
        "צריך לפתוח את הספרייה בשבת, כי ל-250 תלמידים (לפי OECD) אין מקום שקט בבית.",
        "يجب أن تفتح المكتبة يوم السبت، لأن 250 طالبا لا يجدون مكانا هادئا (حسب تقرير UNESCO لعام 2024).",
    ],
    ids=["Hebrew", "Arabic"],
)
def test_right_to_left_with_numbers_and_brackets(tmp_path, printed, text):
    assert read_one(tmp_path, "a.pdf", printed(f"<p dir=rtl>{text}")).text == text
