import io
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from argmine import corpora
from argmine._support.files import in_memory
from argmine.corpora.catalogue import digest_of
from argmine.errors import InputError, UnavailableError
from support import save, zipped

AML = b"<ARG>\n<TEXT>Go</TEXT></ARG>"
MEMBER = "archive-abc/araucaria-aml-files/arg_1.aml"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on loopback, from which a corpus of one document is said to come."""
    folder = save(tmp_path / "site", {"index.html": ""})
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
    url, digest = f"http://127.0.0.1:{server.server_port}/c.zip", digest_of({"arg_1.aml": in_memory("arg_1.aml", AML)})
    monkeypatch.setitem(corpora.CORPORA, "araucaria", replace(corpora.CORPORA["araucaria"], url=url, digest=digest))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()


def test_a_corpus_downloads_when_first_needed_and_only_then(site):
    zipped(site / "c.zip", {MEMBER: AML, "archive-abc/other/arg_1.aml": "changed", "archive-abc/paper.pdf": "%PDF"})
    assert not corpora.is_present("araucaria")
    assert [each.text for each in corpora.load("araucaria")] == ["Go"]
    (site / "c.zip").unlink()
    assert corpora.fetch("araucaria").exists()


WHOLE = zipped(io.BytesIO(), {MEMBER: AML}).getvalue()
EDITED = zipped(io.BytesIO(), {MEMBER: AML + b" "}).getvalue()


@pytest.mark.parametrize("served", [None, b"<html>Please log in</html>", WHOLE[:-30], EDITED], ids=range(4))
def test_a_failed_download_gives_the_remedy_and_leaves_nothing(site, home, served):
    if served:
        (site / "c.zip").write_bytes(served)
    with pytest.raises(UnavailableError, match=r"in a browser from http://127.*argmine data add"):
        corpora.fetch("araucaria")
    assert not any(path.is_file() for path in home.rglob("*"))


def test_adding_a_folder_with_windows_line_ends(site, tmp_path):
    assert corpora.add(save(tmp_path / "mine", {MEMBER: AML.replace(b"\n", b"\r\n")})) == ["araucaria"]
    assert corpora.is_present("araucaria")


def test_adding_the_wrong_thing(tmp_path, home):
    with pytest.raises(InputError, match="none of the corpora"):
        corpora.add(zipped(tmp_path / "a.zip", {"a.txt": ""}))
    with pytest.raises(InputError, match="looks like essays, but"):
        corpora.add(zipped(tmp_path / "b.zip", {"essay001.ann": ""}))
    assert not list(home.iterdir())


def test_a_damaged_copy_is_noticed(site, home):
    zipped(save(home, {"corpora/araucaria.zip": ""}) / "corpora/araucaria.zip", {"arg_1.aml": "<ARG/>"})
    with pytest.raises(InputError, match="damaged"):
        corpora.load("araucaria")


def test_the_essays_are_never_downloaded():
    with pytest.raises(UnavailableError, match=r"tudatalib.*argmine data add"):
        corpora.load("essays")


def test_the_sample_says_who_made_it():
    sample = corpora.load("sample")
    assert len(sample) == 30
    assert {each.metadata["origin"] for each in sample} == {"model-written and model-labelled"}
    assert not any("[" in each.text for each in sample)
