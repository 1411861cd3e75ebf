"""Which components and relations come from a model, and have not been checked by a person.

A parser gives each one a confidence. A language model has no confidence to give, so its items carry the attribute
`UNCHECKED` instead, with the model's name as its value. Confirming an item in the editor removes both.
"""

from dataclasses import replace
from typing import TypeVar

from argmine.document import Component, Relation

UNCHECKED = "Unchecked"

Item = TypeVar("Item", Component, Relation)


def is_unchecked(item: Component | Relation) -> bool:
    """Whether a model made the item, and nobody has confirmed or changed it since."""
    return item.confidence is not None or UNCHECKED in item.attributes


def checked(item: Item) -> Item:
    """The item without its confidence and its `UNCHECKED` attribute."""
    attributes = {name: value for name, value in item.attributes.items() if name != UNCHECKED}
    return replace(item, confidence=None, attributes=attributes)
