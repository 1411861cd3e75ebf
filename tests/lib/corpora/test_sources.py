import json
from pathlib import Path

import pytest

import argmine
from argmine import corpora
from argmine.errors import InputError
from support import save


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_corpus_stands_wherever_a_path_does(run):
    test = corpora.load("sample:test")
    assert argmine.read("Sample:TEST") == test
    save(Path(), {"own.txt": "Go."})
    status, output, errors = run("convert", "sample:test", "own.txt", "--to", "json", "--encoding", "cp1251")
    assert (status, errors) == (0, "")
    assert [json.loads(line)["id"] for line in output.splitlines()] == [*(each.id for each in test), "own"]


def test_what_is_written_as_a_path_is_never_a_corpus(run):
    for path in ("sample/", "./sample", Path("sample")):
        with pytest.raises(InputError, match="no such file"):
            argmine.read(path)
    assert "no such file" in run("convert", "sample/", "--to", "json")[2]
    save(Path("sample"), {"own.txt": "Go."})
    assert [each.id for each in argmine.read("sample")] == ["own"]


@pytest.mark.parametrize("split", ["", "testing", "fold-50"])
def test_an_unknown_split_lists_the_known_ones(split):
    with pytest.raises(InputError, match="it has train, dev, test"):
        argmine.read(f"sample:{split}")
