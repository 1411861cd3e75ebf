"""The parser as a step of a spaCy pipeline: ``nlp.add_pipe("argmine")``.

spaCy finds this module through an entry point, and imports it whenever it builds a pipeline. So it loads torch only
once the component is added.
"""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from argmine.document import Document

KEY = "argmine"


@Language.factory(KEY, default_config={"model": None, "encoder": None, "device": "auto"})
class ArgumentParser:
    """Parse each text's argument graph.

    ``doc._.argument`` becomes the `argmine.Document`. ``doc.spans["argmine"]`` holds the components, widened to whole
    tokens, each with its type as `label_` and its id as `id_`. That group's ``attrs["scores"]`` are their confidences,
    and its ``attrs["relations"]`` are the rows of `Document.to_rows`, stances included.

    Parameters
    ----------
    nlp, name
        Given by spaCy.
    model, encoder, device
        As for `argmine.load`. Set them with ``config={"model": "my-parser"}``.
    """

    def __init__(self, nlp: Language, name: str, model: str | None, encoder: str | None, device: str) -> None:
        from argmine_tool.parser.loading import load

        self.parser = load(model, encoder=encoder, device=device)

    def __call__(self, doc: Doc) -> Doc:
        """Parse one text."""
        return _annotate(doc, self.parser.parse(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Parse many texts. The parser forms its own batches, by length."""
        docs, again = tee(docs)
        return map(_annotate, docs, self.parser.parse_all(doc.text for doc in again))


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
