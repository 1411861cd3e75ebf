"""The data that comes with argmine: three corpora of written texts, and the labels of `web`.

A language model wrote those texts and made all the labels. docs/data.md has the rules that it followed.
"""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from argmine.document import STANCE, Component, Document, Relation

DATA = Path(__file__).parent / "data"
BUNDLED = {
    "sample": "30 short essays, for trying things without a download",
    "everyday": "Reviews, posts, emails, reports and other everyday texts",
    "untidy": "Everyday texts with the chatter, typos and loose structure of real ones",
}
WRITTEN, LABELLED = "model-written and model-labelled", "model-labelled"  # the values of a document's ``origin``

_FILES = {"sample": "sample.txt", "everyday": "everyday/*.txt", "untidy": "untidy/*.txt", "web": "web-labels.jsonl"}
_TYPES = {"M": "MajorClaim", "C": "Claim", "P": "Premise"}
_MARK = re.compile(r"\[(\[\d+ )?([MCP])(?:([+-])(\d+)?)? (.+?)\](?(1)\])", re.DOTALL)


def _contents(corpus: str) -> list[str]:
    return [path.read_text("utf-8") for path in sorted(DATA.glob(_FILES[corpus]))]


def digest(corpus: str) -> str:
    """Hash what is bundled of a corpus, for the key of a run."""
    return hashlib.sha256("".join(_contents(corpus)).encode()).hexdigest()


def documents(corpus: str) -> list[Document]:
    """Return a bundled corpus's documents, in order of id. In its files, a line ``== ID GENRE`` opens each."""
    _preface, *parts = re.split(r"^== (.+)\n", "".join(_contents(corpus)), flags=re.MULTILINE)
    texts = sorted(zip(map(str.split, parts[::2]), parts[1::2], strict=True))
    return [marked_up(name, body.strip(), *genre) for (name, *genre), body in texts]


def marked_up(name: str, source: str, genre: str = "") -> Document:
    """Read inline marks: ``[P+2 words]`` is a premise that supports the second component, as is ``[[5 P+2 words]]``."""
    text, done = "", 0
    components: list[Component] = []
    relations: list[Relation] = []
    for number, mark in enumerate(_MARK.finditer(source), 1):
        _, kind, sign, target, words = mark.groups()
        text += source[done : mark.start()] + words
        done = mark.end()
        stance = {STANCE: "For" if sign == "+" else "Against"} if sign and not target else {}
        components.append(Component(f"T{number}", _TYPES[kind], words, ((len(text) - len(words), len(text)),), stance))
        if target:
            label = "supports" if sign == "+" else "attacks"
            relations.append(Relation(f"R{len(relations) + 1}", f"T{number}", f"T{target}", label))
    metadata = {"origin": WRITTEN} | ({"genre": genre} if genre else {})
    return Document(name, text + source[done:], tuple(components), tuple(relations), metadata)


@cache
def web_labels() -> dict[str, dict[str, Any]]:
    """Return the split, length, spans and links of each text of `web`, by the path of its file in the treebank."""
    return {row["file"]: row for row in map(json.loads, _contents("web")[0].splitlines())}


def web_id(path: str) -> str:
    """Name a text of `web` after its file: ``reviews/001325.xml.conllu`` is ``reviews-001325``."""
    return path.removesuffix(".conllu").removesuffix(".xml").replace("/", "-")


def web_document(path: str, conllu: str) -> Document:
    """Put our labels on the text of one of the treebank's files. Of a long text, only the beginning is labelled."""
    row = web_labels()[path]
    paragraphs = (" ".join(re.findall(r"^# text = (.*)", part, re.MULTILINE)) for part in conllu.split("# newpar"))
    text = "\n\n".join(filter(None, paragraphs))[: row["length"]]
    spans, links = enumerate(row["spans"], 1), enumerate(row["links"], 1)
    components = tuple(Component(f"T{n}", kind, text[start:end], ((start, end),)) for n, (start, end, kind) in spans)
    relations = tuple(Relation(f"R{n}", f"T{source + 1}", f"T{to + 1}", label) for n, (source, to, label) in links)
    return Document(web_id(path), text, components, relations, {"origin": LABELLED, "genre": path.partition("/")[0]})
