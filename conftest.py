"""What holds for the docstrings' examples too. The tests' own fixtures are in tests/conftest.py."""

import pytest


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` imports only the files that have such tests, since the others need many more packages."""
    if config.option.markexpr == "gpu" and collection_path.suffix == ".py":
        return "mark.gpu" not in collection_path.read_text("utf-8") or None
    return None


def pytest_itemcollected(item):
    if item.name.endswith("sweeps.collect"):  # its example executes a notebook
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def _examples_run_in_an_empty_folder(request, tmp_path_factory, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(folder := tmp_path_factory.mktemp("example"))
        monkeypatch.setenv("ARGMINE_HOME", str(folder / "home"))
