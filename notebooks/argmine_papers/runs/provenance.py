"""The source that a method runs. A record stands for it, and is shown only while it is the same.

It is the files of the method's functions and of the corpora's readers and splits, with every file of argmine's or the
user's that those import. A function or class that a notebook's cell defines counts by itself, with all that it uses.
"""

import ast
import dis
import inspect
import json
import linecache
import marshal
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any

import argmine
from argmine._support.source import canonical, digest, file_of, module_digest, syntax_of
from argmine.corpora.bundled import DATA
from argmine.errors import InputError, UnavailableError
from argmine_papers.runs.run import Method

_ALWAYS = {"argmine_papers.runs.computing"}  # it loads the corpus and splits it
_SPLIT_LISTS = ("essays-dev-ids.txt", "microtext-folds.csv")
# These hold messages, names, and the keeping of records. No result depends on them.
_BOOKKEEPING = {"argmine", "argmine.errors", *(f"{__package__}.{name}" for name in ("run", "record", "provenance"))}
_CELLS = "__main__"


@dataclass(frozen=True)
class Source:
    """The digest of each part of a method's source: of `modules` by their names, and of all `others`."""

    modules: dict[str, str]
    others: dict[str, str]

    @property
    def name(self) -> str:
        """The digest of the whole. A measurement of speed has no source, and an empty name."""
        return digest(json.dumps([self.modules, self.others], sort_keys=True)) if self.modules else ""

    def differences(self, other: "Source") -> list[str]:
        """The files and the cells' definitions that are not the same in another source."""
        modules = {name.replace(".", "/") + ".py" for name, _ in self.modules.items() ^ other.modules.items()}
        return sorted(modules | {name for name, _ in self.others.items() ^ other.others.items()})

    def check(self) -> None:
        """Refuse to compute in a process, such as a cluster's worker, whose files are not these."""
        for module, expected in self.modules.items():
            if not file_of(module) or module_digest(module) != expected:
                raise UnavailableError(
                    f"{module} is not the code that these runs were started with. Give every worker the same argmine, "
                    "and edit nothing while they compute."
                )


def source_of(method: Method) -> Source:
    """Find what a method runs now."""
    if method.tolerance is None:
        return Source({}, {})
    found = _Definitions()
    others = {"the method's choice of functions": digest(found.describe((method.compute, method.prepare)))}
    others |= {f"the cell that defines {name}": each for name, each in found.digests.items()}
    others |= {name: digest(" ".join((DATA / name).read_text("utf-8").split())) for name in _SPLIT_LISTS}
    modules, waiting, seen = {}, found.modules | _ALWAYS, set(_BOOKKEEPING)
    while waiting := waiting - seen:
        seen.add(module := waiting.pop())
        if path := file_of(module):
            _refuse_replacements(module)
            modules[module] = module_digest(module)
            package = module if path.stem == "__init__" else module.rpartition(".")[0]
            waiting.update(_imports(syntax_of(path)[0], package))
    return Source(dict(sorted(modules.items())), others)


@lru_cache(maxsize=512)
def _imports(tree: ast.AST, package: str = "") -> list[str]:
    """The modules that some code may import, inside its functions too. Not every name is a module's."""
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                found += [each.name for each in aliases]
            case ast.ImportFrom(module, aliases, level):
                module = resolve_name("." * level + (module or ""), package)
                found += [module, *(_member(module, each.name) for each in aliases)]
            case ast.Attribute(ast.Name("argmine"), name):
                found.append(_member("argmine", name))
    return found


def _member(module: str, name: str) -> str:
    """The module that a package's member would be. `argmine` itself only offers what others define."""
    defined_in = inspect.getmodule(getattr(argmine, name)) if module == "argmine" and name in argmine.__all__ else None
    return defined_in.__name__ if defined_in else f"{module}.{name}"


def _refuse_replacements(module: str) -> None:
    """A cell that overwrites a function of a file changes what runs, and the file's digest would not show it."""
    members = dict(vars(sys.modules[module])) if module in sys.modules else {}
    for kind in [each for each in members.values() if isinstance(each, type)]:
        members |= {f"{kind.__name__}.{name}": each for name, each in vars(kind).items()}
    for name, each in members.items():
        if isinstance(each, FunctionType | staticmethod | type) and getattr(each, "__module__", "") == _CELLS:
            raise InputError(
                f"A cell has replaced {module}.{name}, so no record can stand for it. Restart the kernel, and edit the "
                "file or write a subclass."
            )


class _Definitions:
    """Follows some values to the modules that they come from, and to the functions and classes of cells."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.digests: dict[str, str] = {}
        self._seen: dict[int, tuple[int, Any]] = {}  # keeps each value alive, so that its id is not used again

    def describe(self, value: Any) -> str:
        """Spell out a value, so that the text changes whenever the value's behaviour may."""
        match value:
            case None | bool() | int() | float() | str() | bytes():
                return ascii(value)
            case tuple() | list():
                return f"[{','.join(map(self.describe, value))}]"
            case dict():
                return self.describe(list(value.items()))
            case set() | frozenset():
                return self.describe(sorted(map(self.describe, value)))
            case ModuleType():
                self.modules.add(value.__name__)
                return value.__name__
        if id(value) in self._seen:
            return f"#{self._seen[id(value)][0]}"
        self._seen[id(value)] = len(self._seen), value
        if not isinstance(value, type) and hasattr(value, "__wrapped__"):  # its decorator is part of its syntax
            return self.describe(value.__wrapped__)
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        return self.describe((value.fget, value.fset) if isinstance(value, property) else _state(value))

    def _definition(self, value: FunctionType | type) -> str:
        """Name a function or class, and note its file or, if a cell defines it, its own digest."""
        name = f"{value.__module__}.{value.__qualname__}"
        enclosed = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        if value.__module__ != _CELLS:
            self.modules.add(value.__module__)
            return name + self.describe(enclosed if isinstance(value, FunctionType) else [])
        if isinstance(value, type):
            members = vars(value).items()
            # Python's own entries, such as __doc__ and __firstlineno__, say nothing of what a class does.
            own = {key: each for key, each in members if callable(each) or not key.startswith(("__", "_abc_"))}
            content: Any = value.__bases__, own
        else:
            used = {each: value.__globals__[each] for each in _globals(value.__code__) if each in value.__globals__}
            content = self._syntax(value.__code__), value.__defaults__, value.__kwdefaults__, enclosed, used
        part, text = value.__qualname__.partition(".")[0], self.describe(content)
        self.digests[part] = digest(self.digests.get(part, "") + text)
        return name

    def _syntax(self, code: CodeType) -> str | bytes:
        """A function's syntax or, if it was typed where Python keeps no source, its bytecode."""
        nodes = [
            node
            for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
            if isinstance(node, ast.FunctionDef | ast.Lambda)
            and min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) == code.co_firstlineno
        ]
        self.modules.update(module for node in nodes for module in _imports(node))
        return canonical(nodes) or marshal.dumps(code, 2)


def _globals(code: CodeType) -> Iterator[str]:
    """The global names that a function reads, in an order that is the same on every version of Python."""
    names = {each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    yield from sorted(names.union(*(_globals(each) for each in code.co_consts if isinstance(each, CodeType))))


def _state(value: Any) -> Any:
    """An object's class and contents, as `copy` would take it apart."""
    try:
        parts = value.__reduce_ex__(4)
    except TypeError as error:
        raise InputError(
            f"A method uses {value!r:.60}, and no record can tell whether that has changed ({error}). Make it inside "
            "the method's function."
        ) from error
    return parts if isinstance(parts, str) else [list(each) if isinstance(each, Iterator) else each for each in parts]
