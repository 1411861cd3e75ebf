"""A few pages of the book, built and opened in a browser. `make book` builds all, and fails on a warning."""

import inspect
import re
import shutil
import subprocess
import sys

import pytest

import argmine
from support import ROOT, missing

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, pages = (
        tmp_path_factory.mktemp("site"),
        "include_patterns=README.md,book/api.rst,notebooks/02-*,figures/README.md,figures/beyond/scorecard.md",
    )
    command = [sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", ROOT / "book", "--define", pages, ROOT, folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_reference_has_every_public_class_and_function(site):
    page = (site / "book/api.html").read_text("utf-8")
    for module in (argmine, argmine.corpora, argmine.text, argmine.kernel, argmine.pointer):
        for name in module.__all__:
            if inspect.isclass(member := getattr(module, name)) or inspect.isroutine(member):
                assert f'id="{module.__name__}.{name}"' in page


def test_a_link_to_a_figure_leads_to_its_place_in_the_gallery(site):
    page, gallery = ((site / f"figures/{name}.html").read_text("utf-8") for name in ("beyond/scorecard", "README"))
    places = re.findall(r'href="../README.html#([^"]+)"', page)
    assert ".png" not in page and len(set(places)) == 5 and all(f'id="{place}"' in gallery for place in places)


def test_a_notebook_fits_every_window_and_brings_a_font_for_its_mathematics(site):
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program).new_page()
        tab.goto((site / "notebooks/02-rooney-kernel.html").as_uri())
        for width in (390, 800, 1020, 1100, 1200, 1313, 1366, 1440, 1920):
            tab.set_viewport_size({"width": width, "height": 900})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
            assert width < 800 or tab.locator(".equation").evaluate_all(cut_off) == 0, width
        assert "Book Math" in tab.evaluate("getComputedStyle(document.querySelector('math')).fontFamily")
        assert tab.evaluate("Promise.all([...document.fonts].map(font => font.load())).then(all => all.length)") == 2
