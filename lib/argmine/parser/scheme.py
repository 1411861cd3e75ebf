"""A corpus's annotation scheme, as far as its training documents show it: the labels, and how they combine."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from argmine.decoding import count_roots
from argmine.parser.examples import Example, Link

ABSENT = ""
_MOST_VALUES = 8  # an attribute with more is free text or a number, not a label
_SHORTEST_REACH = 12


@dataclass(frozen=True)
class Scheme:
    roles: dict[str, list[str]]  # type -> which of "root", "source" and "target" a component of it can be
    links: list[Link]
    attributes: dict[str, dict[str, list[str]]]  # name -> type -> the values that it takes there
    reach: int  # how many components away a link may point
    crosses_paragraphs: bool
    single_root: bool

    @property
    def types(self) -> list[str]:
        return list(self.roles)

    def values(self, attribute: str) -> list[str]:
        return sorted({value for values in self.attributes[attribute].values() for value in values})

    def plays(self, role: str) -> np.ndarray:
        """[types]: whether each can have a role."""
        return np.array([role in roles for roles in self.roles.values()])

    def takes(self, attribute: str) -> np.ndarray:
        """[types, values]: whether each type takes each value."""
        by_type = self.attributes[attribute]
        return np.array([[value in by_type[name] for value in self.values(attribute)] for name in self.types])

    def in_words(self) -> str:
        labels = sorted({link.type for link in self.links if link.joins != "partner"})
        scope = "may cross paragraphs" if self.crosses_paragraphs else "stay inside a paragraph"
        lines = [
            f"Types: {', '.join(self.types)}",
            f"Relations: {', '.join(labels)}; they {scope}" if labels else "No relations",
        ]
        lines += [f"{name}: {', '.join(filter(None, self.values(name)))}" for name in self.attributes]
        return "\n".join(lines)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Scheme":
        return replace(cls(**data), links=[Link(*each) for each in data["links"]])

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> "Scheme":
        roles = defaultdict(set)
        for each in examples:
            for index, (component, head) in enumerate(zip(each.components, each.heads, strict=True)):
                roles[component.type].add("root" if head == index else "source")
                if head != index:
                    roles[each.components[head].type].add("target")
        annotated = [each for each in examples if each.components]
        distances = [np.abs(each.heads - np.arange(len(each.heads))).max() for each in annotated]
        crosses = any((each.paragraph != each.paragraph[each.heads]).any() for each in annotated)
        return cls(
            roles={name: sorted(roles[name]) for name in sorted(roles)},
            links=sorted({link for each in examples for link in each.links if link}),
            attributes=_attributes(examples),
            reach=int(max(_SHORTEST_REACH, *distances)),
            # Texts of one paragraph say nothing against links between paragraphs.
            crosses_paragraphs=crosses or all(each.tokens.paragraph[-1] == 0 for each in annotated),
            single_root=any(distances) and all(count_roots(each.heads.tolist()) == 1 for each in annotated),
        )


def _attributes(examples: Sequence[Example]) -> dict[str, dict[str, list[str]]]:
    components = [component for each in examples for component in each.components]
    learned = {}
    for name in sorted({name for component in components for name in component.attributes}):
        by_type = defaultdict(set)
        for component in components:
            by_type[component.type].add(component.attributes.get(name, ABSENT))
        if 0 < len(set().union(*by_type.values()) - {ABSENT}) <= _MOST_VALUES:
            learned[name] = {kind: sorted(by_type[kind]) for kind in sorted(by_type)}
    return learned
