"""What a figure rests on: the cells of its notebook that it needs, and the runs that those cells ask for."""

import ast
import symtable
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from argmine_papers.runs.run import Run
from argmine_papers.runs.runner import Runner


class Evidence:
    """Follows which cell of a running notebook asks a runner for which runs.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``, in which IPython keeps the cells that have run, as `In`.
    runner : Runner
    """

    def __init__(self, namespace: dict[str, Any], runner: Runner) -> None:
        self._cells, self._runner = namespace["In"], runner
        self._asked: dict[int, list[Run]] = defaultdict(list)
        runner.on_request = lambda runs: self._asked[len(self._cells) - 1].extend(runs)

    def runs(self) -> list[Run]:
        """The runs that the cell which is running depends on."""
        return list({run.key: run for cell in cells_needed(self._cells) for run in self._asked[cell]}.values())

    def listing(self) -> str:
        """Their records as lines of text, each with the commit that computed it."""
        records = self._runner.read | self._runner.computed
        files = sorted(map(self._runner.file_of, self.runs()))
        return "".join(f"{file}  commit {records[file].origin['commit'] or 'unknown'}\n" for file in files)


def cells_needed(cells: Sequence[str]) -> list[int]:
    """The numbers of the last cell and of those that set a name which it uses, directly or through others.

    Examples
    --------
    >>> cells_needed(["a = 1", "b = 2", "c = a + 1", "b = 3\\nprint(b, c)"])
    [0, 2, 3]
    """
    needed, wanted = [len(cells) - 1], set(_names(cells[-1])[0])
    for number in reversed(range(len(cells) - 1)):
        used, assigned = _names(cells[number])
        if assigned & wanted:
            needed.insert(0, number)
            wanted = wanted - assigned | used
    return needed


@cache
def _names(cell: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a cell takes from earlier ones, and the names that it sets or changes an item of."""
    used: set[str] = set()
    assigned: set[str] = set()
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # it did not run either
        statements = []
    for statement in statements:
        table = symtable.symtable(ast.unparse(_AsGenerators().visit(statement)), "cell", "exec")
        own = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        changed = set(_changed(statement))
        # A loop sets its variables before it reads them; `x = x + 1` does not.
        used |= (set(_globals_read(table)) - (own if isinstance(statement, ast.For) else set()) | changed) - assigned
        assigned |= own | changed
    return frozenset(used), frozenset(assigned)


class _AsGenerators(ast.NodeTransformer):
    """Rewrites comprehensions, whose variables `symtable` lists as the cell's own from Python 3.12 on."""

    def visit(self, node: ast.AST) -> Any:
        match self.generic_visit(node):
            case ast.ListComp(item, loops) | ast.SetComp(item, loops):
                return ast.GeneratorExp(item, loops)
            case ast.DictComp(key, value, loops):
                return ast.GeneratorExp(ast.Tuple([key, value], ast.Load()), loops)
        return node


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_referenced() and each.is_global())
    for child in table.get_children():
        yield from _globals_read(child)


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The name that a statement such as ``x += 1`` or ``x[0] = 1`` changes."""
    match statement:
        case ast.AugAssign(ast.Name(name)) | ast.Assign(
            [ast.Subscript(ast.Name(name)) | ast.Attribute(ast.Name(name))]
        ):
            yield name
