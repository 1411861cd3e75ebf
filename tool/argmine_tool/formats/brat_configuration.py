"""brat's ``annotation.conf``, which declares the labels of a folder. brat marks any other label as an error."""

import re
from collections import defaultdict
from typing import NamedTuple

CONFIGURATION = "annotation.conf"


class Declaration(NamedTuple):
    """A label in ``annotation.conf``. `detail` is a relation's two roles, or one value of an attribute."""

    section: str
    label: str
    detail: str = ""


def declarations(text: str) -> set[Declaration]:
    """Return the entities, relations and attributes that a configuration declares."""
    found, section = set(), ""
    for line in map(str.strip, text.splitlines()):
        if heading := re.fullmatch(r"\[(.*)\]", line):
            section = heading[1].replace("spans", "entities")
        elif (entry := re.fullmatch(r"!?([\w-]+)\S*(.*)", line)) and section in ("entities", "relations", "attributes"):
            arguments = dict(re.findall(r"(?<![^\s,])([\w-]+):([^\s,]*)", entry[2]))
            details = [" ".join(arguments)] if section == "relations" else ["", *arguments.get("Value", "").split("|")]
            found |= {Declaration(section, entry[1], detail) for detail in details}
    return found


def needed_by(annotations: str) -> set[Declaration]:
    """Return the declarations that an .ann file of ours needs."""
    needed = {Declaration("entities", label) for label in re.findall(r"(?m)^T\S*\t(\S+)", annotations)}
    for label, first, second in re.findall(r"(?m)^R\S*\t(\S+) ([\w-]+):\S+ ([\w-]+):", annotations):
        needed.add(Declaration("relations", label, f"{first} {second}"))
    for label, value in re.findall(r"(?m)^A\S*\t(\S+) \S+ ?(\S*)", annotations):
        needed.add(Declaration("attributes", label, value))
    return needed


def write(declarations: set[Declaration]) -> str:
    """Write a configuration under which any span may overlap, take any attribute, and be related to any other."""
    entities, relations = [], ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
    values: dict[str, list[str]] = defaultdict(list)
    for section, label, detail in sorted(declarations):
        if section == "entities":
            entities.append(label)
        elif section == "relations":
            relations.append(f"{label}\t" + ", ".join(f"{role}:<ENTITY>" for role in detail.split()))
        else:
            values[label] += detail.split()
    attributes = [
        f"{label}\tArg:<ENTITY>{', Value:' if each else ''}{'|'.join(each)}" for label, each in values.items()
    ]
    sections = {"entities": entities, "relations": relations, "events": [], "attributes": attributes}
    return "\n".join("".join(f"{line}\n" for line in (f"[{name}]", *lines)) for name, lines in sections.items())
