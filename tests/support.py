"""Small helpers that several test modules share."""

import json
import os
import warnings
import zipfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

import argmine
from argmine import Component, Document, Relation

ROOT = Path(__file__).parents[1]
HOSTILE = "<script>alert(1)</script> $x_1$ 50% & more =1+1"


def missing(what):
    (pytest.fail if os.environ.get("ARGMINE_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")


@contextmanager
def notes():
    """Collect the text of the notes that are given inside the block."""
    found = []
    with warnings.catch_warnings(action="always"):
        warnings.showwarning = lambda message, *_, **__: found.append(str(message))
        yield found


def hiding(packages):
    """Code after which these packages are as if not installed."""
    return f"""
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in {packages} else find(name, *more)
"""


def read_one(folder, name, content, **options):
    (document,) = argmine.read(save(folder, {name: content}) / name, **options)
    return document


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(target, files):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return target


def component(text, identifier, kind, words, **more):
    return Component(identifier, kind, words, ((text.index(words), text.index(words) + len(words)),), **more)


def debate(name="debate"):
    """A claim with an objection, an undercut of that objection, and two linked premises."""
    text = "Close the road. It is the short way. But few use it. Children cross it, and cars race there. Thanks."
    parts = ["Close the road", "It is the short way", "few use it", "Children cross it", "cars race there"]
    components = [component(text, f"T{n}", "Premise" if n > 1 else "Claim", words) for n, words in enumerate(parts, 1)]
    relations = [
        Relation("R1", "T2", "T1", "attack"),
        Relation("R2", "T3", "R1", "attack"),
        Relation("R3", "T4", "T1", "support", "R3"),
        Relation("R4", "T5", "T1", "support", "R3"),
    ]
    return Document(name, text, components, relations)


def hostile():
    text = f"{HOSTILE}. And so on."
    components = [component(text, '"><b>', "<i>$y$", HOSTILE), component(text, "=2+2", "@Claim", "And so on")]
    return Document("<script>alert(2)", text, components, [Relation("+R", "=2+2", '"><b>', "</title><u>")])


def aif_counts(path):
    """Count the kinds of nodes and the edges of an AIF or xAIF file, without our reader, and check AIF's rules."""
    data = json.loads(path.read_bytes())
    graph = data.get("AIF", data)
    kinds = {node["nodeID"]: node["type"] for node in graph["nodes"]}
    assert len(kinds) == len(graph["nodes"]) and all(isinstance(node["text"], str) for node in graph["nodes"])
    edges = [(edge["fromID"], edge["toID"]) for edge in graph["edges"]]
    assert not any(kinds[source] == kinds[target] == "I" for source, target in edges)
    for ends in zip(*edges, strict=True):  # a scheme node has a premise and a conclusion
        assert {name for name, kind in kinds.items() if kind != "I"} <= set(ends)
    return Counter(kinds.values(), edges=len(edges))


def pdf(*pages, filters=""):
    """An A4 PDF with one content stream for each page, in which /F is Helvetica."""
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode()]
    for stream in pages:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< {page} >>".encode(),
            b"<< /Length %d %b >> stream\n%b\nendstream" % (len(stream), filters.encode(), stream),
        ]
    body = b"".join(b"%d 0 obj %b endobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer << /Root 1 0 R >>\n%%EOF"
