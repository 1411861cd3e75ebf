"""A digest of source changes with the code, and with nothing else."""

import os
import sys
import time
from importlib import import_module

import pytest

from argmine._support.source import file_of, module_digest, syntax_of
from argmine.errors import UnavailableError

CODE = '''"""A module."""
def score(u, *, low=None, high=1):
    """Squash."""
    match u:
        case None | "":
            return {**{}, "é": f"{u!r:>{high}} and {low}" " more"}
    return tanh(u[1:])
KERNEL = "kernel.cu"
'''


@pytest.fixture
def digest(tmp_path):
    def digest(code, cuda="a = b;"):
        (tmp_path / "module.py").write_bytes(code.encode())
        (tmp_path / "kernel.cu").write_bytes(cuda.encode())
        return syntax_of(tmp_path / "module.py")[1]

    return digest


def test_the_digest_is_the_one_that_python_3_11_to_3_14_give(digest):
    assert digest(CODE) == "26c1c87f9672"


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r\n"), ("Squash.", "Other words."), ("[1:])", "[1:]\n)  # Equation 3"), ('"kernel.cu"', "'kernel.cu'")],
)
def test_comments_docstrings_and_layout_change_nothing(digest, old, new):
    assert digest(CODE.replace(old, new), "// Copy.\r\na  =  b;  // all\r\n") == digest(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("tanh", "atan"), ("[1:]", "[:1]"), ("high=1", "high=1.0"), ("low=None", "low"), ('| ""', '| " "'), ("!r", "")],
)
def test_any_other_edit_changes_it(digest, old, new):
    assert digest(CODE.replace(old, new)) != digest(CODE) != digest(CODE, "a = -b;")


def test_a_file_that_was_edited_since_its_import_asks_for_a_restart(tmp_path, monkeypatch):
    def write(name, code):
        (tmp_path / f"{name}.py").write_text(code)
        os.utime(tmp_path / f"{name}.py", (time.time(),) * 2)  # a file system's own clock is coarser

    monkeypatch.syspath_prepend(tmp_path)
    for name in ("seen", "unseen"):
        write(name, "x = 1")
        import_module(name)
        monkeypatch.setitem(sys.modules, name, sys.modules.pop(name))  # so that it is removed after the test
    before = module_digest("seen")
    write("seen", "x = 1  # a comment")
    assert module_digest("seen") == before
    for name in ("seen", "unseen"):
        write(name, "x = 2")
        with pytest.raises(UnavailableError, match=f"{name}.py has been edited.*Restart"):
            module_digest(name)


def test_only_argmines_and_the_users_modules_have_a_file():
    assert file_of("argmine.kernel.nystroem").name == "nystroem.py"
    assert [file_of(name) for name in ("json", "numpy.linalg", "sys", "nowhere", "argmine.Document")] == [None] * 5
