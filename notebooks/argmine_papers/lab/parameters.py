"""The notebooks' parameters: which there are, and what each may be.

papermill only warns of an unknown name, and hands `false` or `[1, 2]` over as text, so both are dealt with here.
"""

import ast
import math
from collections.abc import Callable
from contextlib import suppress
from itertools import dropwhile
from typing import Any, NamedTuple

from argmine.errors import InputError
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
        lambda value: isinstance(value, list | tuple) and bool(value) and all(map(rule.holds, value)),
    )


_TEXT = Rule("text", lambda value: isinstance(value, str))
_SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
_SHARE = _number("a number above 0 and at most 1", lambda value: 0 < value <= 1)
_FRACTION = _number("a number from 0 to 1", lambda value: 0 <= value <= 1)
_WEIGHTS = _list_of(_number("", lambda value: value >= 0))

RULES = {
    "profile": _one_of(*PROFILES),
    "fresh": _SWITCH,
    "out": _TEXT,
    "jobs": _integer(1),
    "scheduler": _TEXT,
    "document": _TEXT,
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
    "seeds": _integer(0),
    "folds": _integer(0, 50),
    "epochs": _integer(0),
    "vectors": _TEXT,
    "alphas": _list_of(_FRACTION),
    "duplicate_share": _SHARE,
    "margin": _SHARE,
    "draws": _integer(100),
    "suites": _list_of(_TEXT),
    "text": _TEXT,
    "path": _TEXT,
    "save": _TEXT,
    "overwrite": _SWITCH,
    "reparse": _SWITCH,
    "corrections": _TEXT,
    "confidence": _FRACTION,
    "model": _TEXT,
    "start": _TEXT,
    "corpus": _TEXT,
    "dev": _TEXT,
    "encoder": _TEXT,
}
CHANGE_NO_RESULT = {"fresh", "jobs", "scheduler", "out"}


def checked(name: str, value: Any) -> Any:
    """The value as the notebook needs it. Where a list is wanted, one item may stand alone."""
    rule, parsed = RULES[name], value
    if rule is _TEXT:
        return str(value)
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            parsed = ast.literal_eval(value.strip().capitalize() if value.strip().isalpha() else value.strip())
    for candidate in (parsed, [parsed]):
        if rule.holds(candidate):
            return [float(each) for each in candidate] if name == "decays" else candidate
    raise InputError(f"{name}={value!r}, but it must be {rule.expected}")


def assigned(source: str) -> list[str]:
    """The names that a cell of parameters sets."""
    return [node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]


def injected(namespace: dict[str, Any]) -> list[str]:
    """The parameters that papermill has set in a running notebook. Its cell is among IPython's inputs, `In`."""
    return [name for cell in namespace.get("In", ()) if cell.startswith("# Parameters\n") for name in assigned(cell)]


def validate(namespace: dict[str, Any], names: str) -> dict[str, Any]:
    """Check a running notebook's parameters, and convert them in place.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.
    names : str
        The parameters that the notebook has, separated by spaces.

    Returns
    -------
    dict
        Their values.

    Raises
    ------
    InputError
        If a value is bad, or a parameter was set that the notebook does not have.
    """
    known = names.split()
    if not namespace.keys() >= set(known):
        raise InputError("run the cell with the parameters first")
    # Variables keep the order in which they were first set. papermill sets its own just after the parameters cell, so
    # they lie between the first parameter and the first import.
    for name in dropwhile(lambda name: name not in known, namespace):
        if name.startswith("_") or name in known:
            continue
        if not isinstance(namespace[name], str | int | float | list | tuple | dict | None):
            break
        raise InputError(f"this notebook has no parameter {name!r}; it has {', '.join(known)}")
    values = {name: checked(name, namespace[name]) for name in known}
    namespace.update(values)
    return values
