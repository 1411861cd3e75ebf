"""What the parser's benchmarks share: the parser that they time, and annotated texts."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from argmine import corpora
from argmine._support.devices import choose_device
from argmine.document import Document
from argmine_tool.parser.api import Parser
from argmine_tool.parser.fitting import fit
from argmine_tool.parser.settings import DEFAULT_MODEL, SHIPPED, TINY, Settings

ARGMINE = (sys.executable, "-m", "argmine")


@contextmanager
def parser_folder(*, tiny: bool) -> Iterator[Path]:
    """Yield the folder of the default parser, or of a tiny one that is trained now and needs no download."""
    if not tiny:
        yield SHIPPED / DEFAULT_MODEL
        return
    with tempfile.TemporaryDirectory() as folder:
        fit(corpora.load("sample")[:8], [], Settings(**TINY), Path(folder))
        yield Path(folder)


def parse(parser: Parser, texts: Iterable[str | Document]) -> list[Document]:
    """Parse all texts now, since `parse_all` is lazy."""
    return list(parser.parse_all(texts))


def words(texts: Iterable[str]) -> int:
    """Count the words between blanks."""
    return sum(len(text.split()) for text in texts)


def annotated(split: str, quick: bool) -> tuple[list[Document], str]:
    """Return a split such as ``essays:dev``, or the sample where its corpus is absent, and the name of what it is."""
    name = "sample" if quick or not corpora.is_present(split.partition(":")[0]) else split
    return corpora.load(name), name


def processor() -> str:
    """Say what torch computes on."""
    if choose_device("auto").type == "cuda":
        return torch.cuda.get_device_name()
    return f"{torch.get_num_threads()} thread(s)"
