"""A notebook's parameters: they are the names that its first code cell sets, and this module checks their values.

A new parameter needs only its line in that cell, and must then have the type of its default. `RULES` narrows what
some may be. papermill only warns of an unknown name, and hands `false` or `[1, 2]` over as text, so both are dealt
with here.
"""

import ast
import difflib
import json
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from argmine.errors import InputError
from argmine_papers.lab.guard import DECLARING, GUARD, INJECTED
from argmine_papers.runs.profiles import PROFILES


class Rule(NamedTuple):
    """A test of a parameter's value, and what it expects in words."""

    expected: str
    holds: Callable[[Any], bool]


def _integer(least: int, most: float = math.inf) -> Rule:
    expected = f"an integer from {least}" + (f" to {most}" if most < math.inf else " up")
    return Rule(expected, lambda value: type(value) is int and least <= value <= most)


def _number(expected: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(expected, lambda value: type(value) in (int, float) and math.isfinite(value) and holds(value))


def _one_of(*choices: str) -> Rule:
    return Rule(f"one of {', '.join(choices)}", lambda value: value in choices)


def _list_of(rule: Rule) -> Rule:
    return Rule(
        f"a list, each {rule.expected}",
        lambda value: isinstance(value, list) and bool(value) and all(map(rule.holds, value)),
    )


def _count_or_list(most: float) -> Rule:
    count, which = _integer(0, most), _list_of(_integer(0, most - 1))
    return Rule(
        f"{count.expected}, or a list of different ones",
        lambda value: count.holds(value) or (which.holds(value) and len(set(value)) == len(value)),
    )


_ANYTHING = Rule("anything", lambda value: True)
_TEXT = Rule("text", lambda value: isinstance(value, str))
_SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
_SHARE = _number("a number above 0 and at most 1", lambda value: 0 < value <= 1)
_FRACTION = _number("a number from 0 to 1", lambda value: 0 <= value <= 1)
_WEIGHTS = _list_of(_number("", lambda value: value >= 0))

RULES = {
    "profile": _one_of(*PROFILES),
    "fresh": _SWITCH,
    "jobs": _integer(1),
    "premises": _one_of("all", "leaves"),
    "form": _one_of("span", "gap"),
    "cost": _number("a positive number", lambda value: value > 0),
    "seed": _integer(0, 2**32 - 1),
    "decays": _list_of(_SHARE),
    "orders": _list_of(_integer(1)),
    "weightings": _list_of(
        Rule("three weights, not all zero", lambda value: _WEIGHTS.holds(value) and len(value) == 3 and any(value))
    ),
    "landmarks": _integer(1),
    "seeds": _count_or_list(math.inf),
    "folds": _count_or_list(50),
    "rows": Rule("a list of the names of rows", lambda value: value == [] or _list_of(_TEXT).holds(value)),
    "settings": Rule('settings by name, such as {"dropout": 0.5}', lambda value: isinstance(value, dict)),
    "epochs": _integer(0),
    "alphas": _list_of(_FRACTION),
    "duplicate_share": _SHARE,
    "margin": _SHARE,
    "draws": _integer(100),
    "suites": _list_of(_TEXT),
    "overwrite": _SWITCH,
    "reparse": _SWITCH,
    "confidence": _FRACTION,
}
CHANGE_NO_RESULT = {"fresh", "jobs", "scheduler", "out"}
_READ_BY_LAB = CHANGE_NO_RESULT | {"profile"}


def _like(default: Any) -> Rule:
    """The rule for a parameter that has none in `RULES`: the type of its default."""
    if isinstance(default, str):
        return _TEXT
    if isinstance(default, bool):
        return _SWITCH
    if isinstance(default, int | float):
        return _number("a number", lambda value: True)
    if isinstance(default, list | tuple):
        return Rule("a list", lambda value: isinstance(value, list))
    return _ANYTHING


def _plain(value: Any) -> Any:
    """Arrays, ranges and tuples as lists, paths as text, and the 0.30000000000000004 of `linspace` as 0.3."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return float(f"{value:.12g}")
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def checked(name: str, value: Any, default: Any = None) -> Any:
    """The value as the notebook needs it. Where a list is wanted, one item may stand alone."""
    rule, parsed = RULES.get(name) or _like(default), value
    if rule is _TEXT:
        return str(value)
    if isinstance(value, str) and rule is not _ANYTHING:
        with suppress(ValueError):
            parsed = json.loads(value)  # which has true and null
        with suppress(ValueError, SyntaxError):
            parsed = ast.literal_eval(value.strip().capitalize() if value.strip().isalpha() else value.strip())
    for candidate in (_plain(parsed), [_plain(parsed)]):
        if rule.holds(candidate):
            return [float(each) for each in candidate] if name == "decays" else candidate
    raise InputError(f"{name}={value!r}, but it must be {rule.expected}")


def defaults(source: str) -> dict[str, Any]:
    """The names that a cell sets, each with its value if that is a literal, and else with None."""
    found: dict[str, Any] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                try:
                    found[name] = ast.literal_eval(value)
                except ValueError:
                    found[name] = None
    return found


def assigned(source: str) -> list[str]:
    """The names that a cell of parameters sets."""
    return list(defaults(source))


def _cells(namespace: dict[str, Any]) -> list[str]:
    """The cells that have run since the cell of parameters last did, beginning with it. IPython keeps them in `In`."""
    history = namespace.get("In", [])
    starts = [number for number, cell in enumerate(history) if cell.startswith(DECLARING)]
    if not starts:
        raise InputError(f"run the cell of parameters first; it is found by its first words, {DECLARING!r}")
    return history[starts[-1] :]


def injected(namespace: dict[str, Any]) -> list[str]:
    """The parameters that papermill has set in a running notebook."""
    return [name for cell in _cells(namespace) if cell.startswith(INJECTED) for name in assigned(cell)]


def validate(namespace: dict[str, Any]) -> dict[str, Any]:
    """Check a running notebook's parameters, and convert them in place.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.

    Returns
    -------
    dict
        Their values.

    Raises
    ------
    InputError
        If a value is bad, a name looks mistyped, or papermill set a parameter that the notebook does not have.
    """
    GUARD.install()
    declared = defaults(_cells(namespace)[0])
    if unknown := [name for name in injected(namespace) if name not in declared]:
        raise InputError(f"this notebook has no parameter {unknown[0]!r}; it has {', '.join(declared)}")
    if not namespace.keys() >= declared.keys():
        raise InputError("the cell of parameters did not run to its end")
    _refuse_typing_errors(list(declared))
    values = {name: checked(name, namespace[name], default) for name, default in declared.items()}
    if "rows" not in values and (listed := [name for name in ("seeds", "folds") if isinstance(values.get(name), list)]):
        raise InputError(f"{listed[0]}={values[listed[0]]}, but this notebook takes a number; only 04 takes a list")
    namespace.update(values)
    GUARD.unchecked = False
    return values


def unused(namespace: dict[str, Any]) -> list[str]:
    """The parameters that no cell has mentioned since they were set."""
    declaring, *later = _cells(namespace)
    words = {word for cell in later if not cell.startswith(INJECTED) for word in re.findall(r"\w+", cell)}
    return [name for name in assigned(declaring) if name not in words | _READ_BY_LAB]


def _refuse_typing_errors(names: list[str]) -> None:
    """A new name may not be nearly that of another parameter, unless a digit tells them apart."""
    for name in reversed(names):
        if name not in RULES.keys() | _READ_BY_LAB and not name[-1].isdigit():
            others = _READ_BY_LAB.union(names) - {name}
            if meant := difflib.get_close_matches(name, others, n=1, cutoff=0.85):
                raise InputError(f"is {name!r} a typing error for {meant[0]!r}? If it is a new parameter, rename it")
