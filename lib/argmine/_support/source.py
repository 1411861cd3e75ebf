"""Digests of source files. They ignore comments, docstrings and layout, and are the same on every version of Python."""

import ast
import hashlib
import re
import sys
import sysconfig
import time
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from argmine.errors import UnavailableError

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class _ImportTimes(dict[str, float]):
    """When each module was imported. Python asks this finder about every import, and it only notes the time."""

    started = time.time()  # stands for the modules that were imported before this one

    def find_spec(self, name: str, *_: Any) -> None:
        if name not in sys.modules:
            self[name] = time.time()


_IMPORTED = _ImportTimes()
sys.meta_path.insert(0, _IMPORTED)  # type: ignore[arg-type]
_as_imported: dict[str, str] = {}  # the digests that are known to be those of the loaded modules


def digest(text: str) -> str:
    """Return twelve hexadecimal digits that stand for a text."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def canonical(node: Any) -> str:
    """Spell out a syntax tree as `ast.dump` does, but without docstrings and what differs between Python versions."""
    match node:
        case ast.Expr(ast.Constant(str())) | ast.expr_context() | None:
            return ""
        case ast.Constant(value):
            return ascii(value)
        case ast.JoinedStr(values):  # some versions put empty strings between the parts of an f-string
            return "f(" + canonical([each for each in values if canonical(each) != "''"]) + ")"
        case ast.AST():
            fields = ((name, canonical(value)) for name, value in ast.iter_fields(node))
            return f"{type(node).__name__}({','.join(f'{name}={text}' for name, text in fields if text)})"
        case list():
            return ",".join(filter(None, ("_" if each is None else canonical(each) for each in node)))
    return ascii(node)


def file_of(module: str) -> Path | None:
    """Return the Python file of a module of argmine's or the user's, without importing it. A library's gives None."""
    package, *inner = module.split(".")
    if package == "__main__":
        return None
    if loaded := getattr(sys.modules.get(module), "__file__", None):
        candidates = [Path(loaded)]
    elif not (spec := find_spec(package)):
        return None
    elif inner:
        stems = [Path(folder, *inner) for folder in spec.submodule_search_locations or ()]
        candidates = [path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py"))]
    else:
        candidates = [Path(spec.origin or "")]
    for path in (each for each in candidates if each.suffix == ".py" and each.is_file()):
        is_installed = path.is_relative_to(_STANDARD_LIBRARY) or {"site-packages", "dist-packages"} & {*path.parts}
        return None if is_installed and not package.startswith("argmine") else path
    return None


def syntax_of(path: Path) -> tuple[ast.Module, str]:
    """Return a file's syntax tree and its digest, which also covers the CUDA files that it names."""
    tree, spelled, cuda_files = _parsed(path.read_bytes())
    cuda = "".join(each.read_text("utf-8") for name in cuda_files for each in path.parent.glob(name))
    return tree, digest(" ".join([spelled, *re.sub(r"//.*", "", cuda).split()]))


@lru_cache(maxsize=512)
def _parsed(source: bytes) -> tuple[ast.Module, str, list[str]]:
    spelled = canonical(tree := ast.parse(source))
    return tree, digest(spelled), re.findall(r"'(\w+\.cu)'", spelled)


def module_digest(module: str) -> str:
    """Return the digest of a module's file, or raise an error if that has been edited since it was imported."""
    path = file_of(module)
    assert path, module
    now = syntax_of(path)[1]
    if module in sys.modules:
        if not _IMPORTED.get(module, _IMPORTED.started) < path.stat().st_mtime <= time.time():
            _as_imported.setdefault(module, now)
        if _as_imported.get(module) != now:
            raise UnavailableError(
                f"{path} has been edited since it was imported, so the old code would run. Restart the notebook's "
                "kernel, or Python."
            )
    return now
