"""What the tests of the editor share."""

from dataclasses import replace

import argmine
from argmine.corpora.bundled import marked_up


def parsed(name="essay"):
    """The premise is the least confident item, and its relation the next."""
    essay = marked_up(name, "[M Go home]. [C+ It is late], as [P+2 owls call]. We yawn.")
    components = [replace(each, confidence=p) for each, p in zip(essay.components, (0.9, 0.8, 0.3), strict=True)]
    return replace(essay, components=components, relations=[replace(essay.relations[0], confidence=0.5)])


def saved(folder):
    return {each.id: each for each in argmine.read(folder)}


def graph(document):
    components = [(each.type, each.text, *each.attributes.values()) for each in document.components]
    return components, [(each.source, each.type, each.target) for each in document.relations]
