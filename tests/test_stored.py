from dataclasses import dataclass

import pytest

from argmine._support.stored import StoredFormat
from argmine.errors import InputError


@dataclass(frozen=True)
class Shape:
    sides: tuple[int, ...]
    colour: str

    def __post_init__(self):
        if not self.sides:
            raise InputError("a shape needs a side")


SHAPES = StoredFormat("shape", Shape, [lambda old: {"sides": [old["side"]] * 4}, lambda old: old | {"colour": "black"}])


@pytest.mark.parametrize(
    "data",
    [
        {"format": "shape", "version": 1, "side": 2},
        {"format": "shape", "version": 2, "sides": [2, 2, 2, 2]},
        '{"format": "shape", "version": 3, "sides": [2, 2, 2, 2], "colour": "black"}',
    ],
)
def test_every_version_opens_as_the_newest(data):
    assert SHAPES.load(data) == Shape((2, 2, 2, 2), "black")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 4}, "upgrade argmine"),
        ({"version": "3"}, "version is '3', but must be a whole number"),
        ({"version": 1}, "not as version 1"),
        ({"format": "other"}, "not shape"),
        ({"sides": ["2"]}, r"sides\.0"),
        ({"sides": []}, "^a shape needs a side$"),
        ({"size": 1}, "size"),
    ],
)
def test_a_fault_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        SHAPES.load(SHAPES.header | {"sides": [1], "colour": "red"} | changes)


@pytest.mark.parametrize("text", ["{", "[]", b"\xff\xfe\xfa"])
def test_text_that_is_no_object_is_refused(text):
    with pytest.raises(InputError):
        SHAPES.load(text)
