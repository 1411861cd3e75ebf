"""The parser as a step of a spaCy pipeline: ``nlp.add_pipe("argmine")``.

spaCy finds this module through an entry point, and imports it whenever it builds a pipeline. So it loads torch only
once the component is used.
"""

import os
import uuid
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from argmine.document import Document

if TYPE_CHECKING:
    from argmine_tool.parser.api import Parser

KEY = "argmine"


@Language.factory(KEY, default_config={"model": None, "encoder": None, "device": "auto"})
class ArgumentParser:
    """Parse each text's argument graph.

    ``doc._.argument`` becomes the `argmine.Document`. ``doc.spans["argmine"]`` holds the components, widened to whole
    tokens, each with its type as `label_` and its id as `id_`. That group's ``attrs["scores"]`` are their confidences,
    and its ``attrs["relations"]`` are the rows of `Document.to_rows`, stances included.

    Documents get the ids ``text-1``, ``text-2`` and so on, counted over all calls; in a worker process the ids have a
    random part too. A saved pipeline holds the parser's files, though not its pretrained encoder. The parser is loaded
    at first use, since spaCy builds a saved pipeline before it hands over those files.

    Parameters
    ----------
    nlp, name
        Given by spaCy.
    model, encoder, device
        As for `argmine.load`. Set them with ``config={"model": "my-parser"}``.
    """

    def __init__(self, nlp: Language, name: str, model: str | None, encoder: str | None, device: str) -> None:
        self.model, self.encoder, self.device = model, encoder, device
        self._owner = os.getpid()
        self._identity, self._prefix, self._count = (os.getpid(), id(self)), "text", 0

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The contents of the parser's folder, by name."""
        from argmine_tool.parser.settings import DEFAULT_MODEL, SHIPPED
        from argmine_tool.parser.store import folder_of

        return _read(folder_of(self.model or SHIPPED / DEFAULT_MODEL))

    @cached_property
    def parser(self) -> "Parser":
        """The parser that `files` hold."""
        import torch

        from argmine_tool.parser.loading import load

        if os.getpid() != self._owner:  # a worker that was forked before `parser.threads` could prepare for it
            torch.set_num_threads(1)
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return load(folder, encoder=self.encoder, device=self.device)

    def __call__(self, doc: Doc) -> Doc:
        """Parse one text."""
        return _annotate(doc, self.parser.parse(self._document(doc)))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Parse many texts. The parser forms its own batches, by length."""
        docs, again = tee(docs)
        return map(_annotate, docs, self.parser.parse_all(map(self._document, again)))

    def _document(self, doc: Doc) -> Document:
        if self._identity != (identity := (os.getpid(), id(self))):  # a copy, which counts on beside the others
            self._identity, self._prefix = identity, f"text-{uuid.uuid4().hex[:8]}"
        self._count += 1
        return Document(f"{self._prefix}-{self._count}", doc.text)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the parser's files into a folder, which `argmine.load` can read too."""
        from argmine._support.training import write_files

        write_files({Path(path, name): content for name, content in self.files.items()})

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Take the parser in a folder. Where a saved pipeline has no such folder, `model` says which to use."""
        return self._take(_read(Path(path))) if Path(path).exists() else self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Pack the parser's files."""
        return srsly.msgpack_dumps(self.files)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the parser that `to_bytes` packed."""
        return self._take({Path(name).name: content for name, content in srsly.msgpack_loads(data).items()})

    def _take(self, files: dict[str, bytes]) -> Self:
        self.files = files
        vars(self).pop("parser", None)
        return self


def _read(folder: Path) -> dict[str, bytes]:
    """A parser's two files, and its card if it has one, since that states its terms of use."""
    from argmine._support.model_folder import WEIGHTS
    from argmine_tool.parser.store import PARSERS

    PARSERS.load(folder)  # so that a fault is reported with the name of this folder
    paths = (folder / name for name in (PARSERS.file, WEIGHTS, "README.md"))
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _annotate(doc: Doc, parsed: Document) -> Doc:
    spans: list[Span] = []
    for each in parsed.components:
        span = doc.char_span(each.start, each.end, each.type, alignment_mode="expand", span_id=each.id)
        assert span is not None  # a component holds a word, so it expands to some tokens
        spans.append(span)
    attributes = {"scores": [each.confidence for each in parsed.components], "relations": parsed.to_rows()[1]}
    doc.spans[KEY] = SpanGroup(doc, name=KEY, attrs=attributes, spans=spans)
    doc.user_data[KEY] = parsed.to_dict()  # plain data, which spaCy can serialise and send between processes
    return doc


def _argument(doc: Doc) -> Document | None:
    return Document.from_dict(doc.user_data[KEY]) if KEY in doc.user_data else None


if not Doc.has_extension("argument"):
    Doc.set_extension("argument", getter=_argument)
