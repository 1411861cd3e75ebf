"""Argument mining: two papers reproduced, and the tools to do their job on one's own texts."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from argmine._support import source  # noqa: F401  # first, since it notes when each later module is imported
from argmine.document import Component, Document, Relation

if TYPE_CHECKING:
    from argmine import corpora, decoding, kernel, pointer, text
    from argmine_papers.benchmarking.benchmark import benchmark
    from argmine_papers.lab.sweeps import collect
    from argmine_tool.editor.widget import edit
    from argmine_tool.evaluation.compare import compare
    from argmine_tool.evaluation.scores import evaluate
    from argmine_tool.frames import to_frames
    from argmine_tool.io.sources import read
    from argmine_tool.io.writing import write
    from argmine_tool.parser.loading import load
    from argmine_tool.parser.train import train

__version__ = "0.4.0"
__all__ = [
    "Component",
    "Document",
    "Relation",
    "benchmark",
    "collect",
    "compare",
    "corpora",
    "decoding",
    "edit",
    "evaluate",
    "kernel",
    "load",
    "pointer",
    "read",
    "text",
    "to_frames",
    "train",
    "write",
]

_FUNCTIONS = {
    "benchmark": "argmine_papers.benchmarking.benchmark",
    "collect": "argmine_papers.lab.sweeps",
    "compare": "argmine_tool.evaluation.compare",
    "edit": "argmine_tool.editor.widget",
    "evaluate": "argmine_tool.evaluation.scores",
    "load": "argmine_tool.parser.loading",
    "main": "argmine_papers.cli",
    "read": "argmine_tool.io.sources",
    "to_frames": "argmine_tool.frames",
    "train": "argmine_tool.parser.train",
    "write": "argmine_tool.io.writing",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import argmine` loads neither torch nor spaCy."""
    if name in _FUNCTIONS:
        return getattr(import_module(_FUNCTIONS[name]), name)
    if name == "spacy_component":  # spaCy loads this entry point for every pipeline, even where tool/ has been deleted
        return find_spec("argmine_tool") and import_module("argmine_tool.spacy_component")
    if name in __all__:
        return import_module(f"argmine.{name}")
    raise AttributeError(f"module 'argmine' has no attribute {name!r}")


def _draw(document: Document) -> str | None:
    if not find_spec("argmine_tool"):
        return None
    from argmine_tool.view.html import fragment

    return fragment(document)


# Jupyter draws an object through this method. It is attached here so that the data model need not import its view.
Document._repr_html_ = _draw  # type: ignore[attr-defined]
# A saved notebook keeps this plain form too, unseen, so it must not hold the metadata, which may name people.
Document._repr_pretty_ = lambda self, printer, _: printer.text(f"<Document {self.id!r}>")  # type: ignore[attr-defined]
