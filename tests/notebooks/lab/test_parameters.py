"""A notebook's parameters, as IPython's namespace and history hold them."""

import json
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from argmine.errors import InputError
from argmine_papers.lab.cells import cells, once
from argmine_papers.lab.guard import GUARD
from argmine_papers.lab.parameters import checked, unused, validate
from argmine_papers.lab.sweeps import output_metadata

HEAD = "# Parameters: change them here.\n"


def run(*sources):
    namespace = {"In": ["", *sources]}
    for source in sources:
        exec(source, namespace)
    return namespace


def test_values_as_the_command_line_passes_them():
    given = {"fresh": "false", "decays": "0.5, 1", "orders": 2, "weightings": "[1,1,0]", "form": "gap"}
    assert [checked(*pair) for pair in given.items()] == [False, [0.5, 1.0], [2], [[1, 1, 0]], "gap"]


def test_a_new_parameter_needs_only_its_line_and_takes_the_type_of_its_default():
    cell = HEAD + "dropout = 0.9\nshuffle = True\nsizes = [1]\nlabel = ''"
    namespace = run(cell, "# Parameters\ndropout = 0.5\nshuffle = 'false'\nsizes = '[2, 3]'\nlabel = 2024")
    assert validate(namespace) == {"dropout": 0.5, "shuffle": False, "sizes": [2, 3], "label": "2024"}
    assert namespace["shuffle"] is False
    with pytest.raises(InputError, match="dropout='much', but it must be a number"):
        validate(run(cell, "# Parameters\ndropout = 'much'"))


def test_a_new_parameter_may_be_any_object():
    values = validate(run(HEAD + "import numpy as np\nprecision = np.float32"))
    kept = output_metadata("mine", values, cells({"row": once({"score": 1})}))
    assert values["precision"].__name__ == "float32" and "numpy.float32" in json.dumps(kept)


def test_arrays_and_ranges_give_the_values_that_the_records_have():
    cell = HEAD + "import numpy as np\ndecays = np.linspace(0.1, 1, 10)\norders = range(1, 4)\nseed = np.int64(3)"
    assert validate(run(cell)) == {"decays": [n / 10 for n in range(1, 11)], "orders": [1, 2, 3], "seed": 3}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([HEAD + "seed = 0\nsed = 1"], "'sed' a typing error for 'seed'"),
        ([HEAD + "profil = 'sample'"], "'profil' a typing error for 'profile'"),
        ([HEAD + "seed = 0", "# Parameters\nseeds = 2"], "no parameter 'seeds'; it has seed"),
        ([HEAD + "path = ''\npth = 'mine'"], "'pth' a typing error for 'path'"),
        (["seed = 0"], "run the cell of parameters first"),
    ],
)
def test_a_wrong_name_is_refused_until_it_is_mended(cells, message):
    with pytest.raises(InputError, match=message):
        validate(run(*cells))
    assert validate(run(*cells, "result = 3", HEAD + "seed = 4")) == {"seed": 4}


def test_a_parameter_that_no_cell_reads_is_found():
    namespace = run(HEAD + "fresh = False\nseed = 0\nseeds = 3", "# Parameters\nseeds = 4", "result = seed")
    assert unused(namespace) == ["seeds"]


@pytest.fixture
def succeed(tmp_path, monkeypatch):
    """Run cells in an IPython that has had one good run, and tell which of them succeed."""
    monkeypatch.setitem(sys.modules, "__main__", None)  # a shell sets these three, and does not put them back
    monkeypatch.setattr("builtins.__IPYTHON__", True, raising=False)
    monkeypatch.setattr("builtins.display", None, raising=False)
    config, names = (
        Config({"HistoryManager": {"enabled": False}}),
        {"validate": validate, "save": GUARD.refuse_after_failure},
    )
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path), user_ns=names)

    def succeed(*cells):
        """A cell is its text, or its id and its text."""
        pairs = [(None, cell) if isinstance(cell, str) else cell for cell in cells]
        return [shell.run_cell(text, store_history=True, cell_id=name).success for name, text in pairs]

    assert succeed(HEAD + "seed = 1", "validate(globals())", "shown = seed") == [True] * 3
    yield succeed
    succeed(HEAD)
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("bad", ["seed = -1", "seed = undefined", "seed = ("])
def test_after_a_bad_parameter_no_cell_shows_a_stale_result(succeed, bad):
    succeed(HEAD + bad, *["validate(globals())"] * (bad == "seed = -1"))
    assert succeed("shown", "import math") == [False, True]
    assert succeed(HEAD + "seed = 2", "validate(globals())", "assert seed == 2") == [True] * 3


@pytest.mark.parametrize("bad", ["table = 1 / 0", "table = (", "raise KeyboardInterrupt"])
def test_after_any_failed_cell_nothing_is_saved_until_it_is_mended(succeed, bad):
    assert succeed(("a", bad), ("b", "save('table')"), ("c", "shown")) == [False, False, True]
    assert succeed(("a", "table = 2; save('first')"), ("b", "save('table')"), "save('more')") == [True] * 3


def test_each_failed_cell_must_be_mended_or_the_notebook_run_from_the_top(succeed):
    assert succeed(("a", "("), ("b", "("), ("a", "x = 1"), ("c", "save('table')")) == [False, False, True, False]
    assert succeed(HEAD + "seed = 2", "validate(globals())", ("d", "save('table')")) == [True] * 3
