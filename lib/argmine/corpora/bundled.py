"""The corpora that come with argmine.

A language model wrote their texts and made their labels. docs/data.md has the rules that it followed.
"""

import hashlib
import re
from pathlib import Path

from argmine.document import STANCE, Component, Document, Relation

DATA = Path(__file__).parent / "data"
BUNDLED = {"sample": "30 short essays, for trying things without a download"}
FILES = {"sample": [DATA / "sample.txt"]}
WRITTEN = "model-written and model-labelled"  # a document's ``origin``

_TYPES = {"M": "MajorClaim", "C": "Claim", "P": "Premise"}
_MARK = re.compile(r"\[(\[\d+ )?([MCP])(?:([+-])(\d+)?)? (.+?)\](?(1)\])", re.DOTALL)


def _contents(corpus: str) -> str:
    return "".join(path.read_text("utf-8") for path in FILES[corpus])


def digest(corpus: str) -> str:
    """Hash a bundled corpus, for the key of a run."""
    return hashlib.sha256(_contents(corpus).encode()).hexdigest()


def documents(corpus: str) -> list[Document]:
    """Return a bundled corpus's documents, in order of id. In its files, a line ``== ID GENRE`` opens each."""
    _preface, *parts = re.split(r"^== (.+)\n", _contents(corpus), flags=re.MULTILINE)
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
