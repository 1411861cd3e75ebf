import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from support import missing

if find_spec("hypothesis"):  # the GPU's tests do without it
    from hypothesis import HealthCheck, settings

    options = {"derandomize": True, "deadline": None, "max_examples": 40, "database": None}
    settings.register_profile("quick", suppress_health_check=list(HealthCheck), **options)
    settings.load_profile("quick")

SLOW_FIXTURES = {"downloads", "real_formats", "shipped_parser", "tiny_model", "browser"}


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(getattr(item, "fixturenames", ())):
        item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from argmine.kernel import FactoredSequenceKernel

        if FactoredSequenceKernel().backend_name != "cupy":
            pytest.skip("needs a CUDA device and CuPy")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the user's corpora or runs."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ARGMINE_HOME", str(folder))
    return folder


def _folder(variable, what):
    if not Path(os.environ.get(variable) or "unset").is_dir():
        missing(f"{what}: set {variable}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def downloads():
    return _folder("ARGMINE_TEST_CORPORA", "a folder with the corpora's zips")


@pytest.fixture(scope="session")
def real_formats():
    return _folder("ARGMINE_TEST_FORMATS", "a folder with real files of the other formats")


@pytest.fixture(scope="session")
def _stocked_home(downloads, tmp_path_factory):
    from argmine import corpora

    folder = tmp_path_factory.mktemp("corpora")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARGMINE_HOME", str(folder))
        corpora.add(downloads)
    return folder


@pytest.fixture
def real_corpora(_stocked_home, home, monkeypatch):
    monkeypatch.setenv("ARGMINE_HOME", str(_stocked_home))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a parser that has learned the sample by heart, on the encoder that needs no download."""
    import argmine
    from argmine_tool.parser.settings import TINY

    folder = tmp_path_factory.mktemp("tiny")
    argmine.train("sample", folder, [], say=lambda _: None, **TINY | {"epochs": 20})
    return folder


@pytest.fixture(scope="session")
def shipped_parser():
    import argmine
    from argmine.errors import UnavailableError

    try:
        return argmine.load()
    except UnavailableError:
        missing("the encoder, from the Hugging Face hub or its cache")


@pytest.fixture
def run(capsys):
    """The command line: its status, output and errors."""
    from argmine import main

    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
