"""What is known of each downloaded corpus without having it. The entries are in data/catalogue.toml."""

import hashlib
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from argmine._support.files import File, stem_of
from argmine.corpora import cdcp
from argmine.corpora.bundled import DATA
from argmine.corpora.readers import Context, aml, arggraph, brat
from argmine.corpora.readers import cdcp as cdcp_json
from argmine.corpora.split_rules import RULES
from argmine.document import Document
from argmine.errors import InputError

_READERS: dict[str, Callable[[File, Context], list[Document]]] = {
    ".aml": lambda file, context: aml.read(file.xml(), context),
    ".xml": lambda file, context: arggraph.read(file.xml(), context),
    ".ann": lambda file, context: brat.read(file.text(), context),
    ".ann.json": lambda file, context: cdcp_json.read(json.loads(file.text()), context),
}


@dataclass(frozen=True)
class Corpus:
    """Where a corpus comes from, which of its files are read, their digest, and how it is split.

    Attributes
    ----------
    members : str
        A pattern for the paths of the files that are read. Its group `part` is a folder that tells a file's split.
    split_rule : str
        A key of `split_rules.RULES`. Every corpus must give one, if only ``none``.
    """

    name: str
    title: str
    licence: str
    url: str
    members: str
    digest: str
    split_rule: str = ""
    downloadable: bool = True

    def __post_init__(self) -> None:
        if self.split_rule not in RULES:
            raise InputError(f"the corpus {self.name} needs a split_rule; choose from {', '.join(RULES)}")

    @property
    def splits(self) -> str:
        """The names that may follow the corpus's, as in ``cdcp:test``."""
        return RULES[self.split_rule].names

    @property
    def identity(self) -> str:
        """What stands for the corpus in the key of a run."""
        return self.digest

    def select(self, files: Iterable[File]) -> dict[str, File]:
        """Return this corpus's files among some files, by their names: ``essay001.ann``, or ``test/00191.txt``."""
        found = ((re.search(self.members, file.path.as_posix()), file) for file in files)
        return {posixpath.join(path.groupdict().get("part", ""), file.path.name): file for path, file in found if path}

    def read(self, files: dict[str, File]) -> Iterator[Document]:
        """Yield the documents of the files that `select` gave, in order of id."""
        annotated = {stem_of(file.path): file for file in files.values() if file.suffix not in (".txt", ".csv")}
        for stem, file in sorted(annotated.items()):  # each once, though AbstRCT's test sets share some
            text = files.get(file.path.with_name(f"{stem}.txt").as_posix())
            documents = _READERS[file.suffix](file, Context(stem, text_beside=text.text) if text else Context(stem))
            yield from map(cdcp.as_benchmarked if self.name == "cdcp" else _without_evaluations, documents)


def _without_evaluations(document: Document) -> Document:
    """Drop the six free-text evaluations in AraucariaDB, which a parser would take for labels to be learned."""
    components = []
    for component in document.components:
        kept = {key: value for key, value in component.attributes.items() if key not in ("nodelabel", "supportlabel")}
        components.append(replace(component, attributes=kept))
    return replace(document, components=tuple(components))


def digest_of(files: dict[str, File]) -> str:
    """Hash names and contents. Archives are not byte-stable and git may change line ends, so neither counts."""
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(name.encode() + hashlib.sha256(files[name].bytes().replace(b"\r\n", b"\n")).digest())
    return total.hexdigest()


def read_catalogue(path: Path, kind: type[Corpus] = Corpus) -> dict[str, Corpus]:
    """Return the corpora of a TOML file, by name."""
    return {name: kind(name, **fields) for name, fields in tomllib.loads(path.read_text("utf-8")).items()}


CORPORA = read_catalogue(DATA / "catalogue.toml")


def find(name: str) -> Corpus:
    """Look a corpus up by its name, in any letter case."""
    if name.lower() not in CORPORA:
        raise InputError(f"there is no corpus {name!r}; choose from {', '.join(CORPORA)}")
    return CORPORA[name.lower()]
