"""Other people's real texts with our labels, which a language model made.

The texts are fetched. Only the labels are bundled, in data/labels/: a row names a passage of a file by its `start` and
`length`, and has the `spans` and `links` in it. The offsets are those of the text that a function below makes of the
file, so a change to one of those functions moves the labels.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from argmine._support.files import File
from argmine.corpora.catalogue import Corpus
from argmine.corpora.split_rules import Files, Parts
from argmine.document import Component, Document, Relation

DATA = Path(__file__).parent / "data"
LABELLED = "model-labelled"  # a document's ``origin``


def _treebank_text(conllu: str) -> str:
    paragraphs = (" ".join(re.findall(r"^# text = (.*)", part, re.MULTILINE)) for part in conllu.split("# newpar"))
    return "\n\n".join(filter(None, paragraphs))


def _masc_text(tagged: str) -> str:
    """A file has a sentence on each line, as ``word_TAG``, and an empty line between paragraphs."""
    lines = re.sub(r"_[^\s_]+|(?<= ) +| +$", "", tagged, flags=re.MULTILINE)
    return re.sub(r"(?<=[.!?\"”])\n(?!\n)", " ", _detokenized(lines))


def _product_reviews_text(annotated: str) -> str:
    """A line ``[t]TITLE`` opens a review, and each sentence is a line ``ASPECTS##SENTENCE``."""
    titled = re.sub(r"\[t\] *(.*?)\s*\n[^\n]*?##", r"\n\1\n\n", annotated)
    return _detokenized(re.sub(r"\s*\n[^\n]*?##", " ", titled))


def _detokenized(text: str) -> str:
    """Take out most of the blanks that a tokenizer put around quotes, punctuation and clitics."""
    text = re.sub(r'" ([^"\n]+?) "', r'"\1"', text).replace(" ’ ", "’")
    text = re.sub(r" (?=[.,;:!?%)\]]|(?:n['’]t|['’](?:s|d|m|re|ve|ll))\b)", "", text, flags=re.IGNORECASE)
    return re.sub(r"(?<=[(\[$]) |(?<=\w-) ", "", text)


TEXT_OF: dict[str, Callable[[str], str]] = {
    "web": _treebank_text,
    "masc": _masc_text,
    "products-2004": _product_reviews_text,
    "products-2008": _product_reviews_text,
}


def _contents(corpus: str) -> str:
    return (DATA / "labels" / f"{corpus}.jsonl").read_text("utf-8")


@cache
def rows(corpus: str) -> dict[str, dict[str, Any]]:
    """Return the labels of each passage by its id: ``reviews-001325``, or ``Nokia_6610-5120`` with its start."""
    found = {}
    for row in map(json.loads, _contents(corpus).splitlines()):
        stem = re.sub(r"(\.xml)?\.(conllu|txt)$", "", row["file"])
        found[re.sub(r"[/ ]", "-", stem) + (f"-{row['start']}" if "start" in row else "")] = row
    return dict(sorted(found.items()))


def parts(corpus: str, _ids: list[str], _files: Files) -> Parts:
    """Divide a corpus by the ``split`` of its rows."""
    labels = rows(corpus).items()
    return {part: {name for name, row in labels if row["split"] == part} for part in ("train", "dev", "test")}


class LabelledCorpus(Corpus):
    """A corpus whose texts are downloaded and whose labels are bundled."""

    @property
    def identity(self) -> str:
        """The digests of the texts and of the labels."""
        return f"{self.digest}+{hashlib.sha256(_contents(self.name).encode()).hexdigest()}"

    def select(self, files: Iterable[File]) -> dict[str, File]:
        """Return the files that have labels. The archive may hold others."""
        labelled = {row["file"] for row in rows(self.name).values()}
        return {name: file for name, file in super().select(files).items() if name in labelled}

    def read(self, files: dict[str, File]) -> Iterator[Document]:
        """Put the labels on the texts, in order of id."""
        texts = {name: TEXT_OF[self.name](file.bytes().decode()) for name, file in files.items()}
        for name, row in rows(self.name).items():
            text = texts[row["file"]][row.get("start", 0) :][: row["length"]]
            spans, links = enumerate(row["spans"], 1), enumerate(row["links"], 1)
            components = [Component(f"T{n}", kind, text[start:end], ((start, end),)) for n, (start, end, kind) in spans]
            relations = [Relation(f"R{n}", f"T{source + 1}", f"T{to + 1}", label) for n, (source, to, label) in links]
            genre = row.get("genre") or row["file"].partition("/")[0]  # the treebank has a folder for each
            yield Document(name, text, tuple(components), tuple(relations), {"origin": LABELLED, "genre": genre})
