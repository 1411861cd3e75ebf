"""A trained parser as users call it: texts or documents in, documents with argument graphs out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import count, pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from argmine.document import Component, Document, Relation
from argmine.errors import InputError
from argmine_tool.parser import data
from argmine_tool.parser.calibration import calibrated
from argmine_tool.parser.crf import SpanCRF
from argmine_tool.parser.decode import Graph, choose_graph, choose_spans
from argmine_tool.parser.labels import ABSENT, Edge, Scheme
from argmine_tool.parser.language import with_language_notes
from argmine_tool.parser.model import Network
from argmine_tool.parser.store import Description
from argmine_tool.parser.tokens import Tokens, check_length

if TYPE_CHECKING:  # scoring needs pandas, which parsing starts faster without
    from argmine_tool.evaluation.matching import Comparison

StrPath = str | os.PathLike[str]

# The log odds by which these must pass the gate's threshold. The gate has seen few short texts that argue nothing, and
# so overrates a fragment such as "N/A"; and a text's many paragraphs have many chances to pass by luck.
_FRAGMENT_MARGIN, _PARAGRAPH_MARGIN = 4.0, 5.0
_FRAGMENT_TOKENS = 7


class Parser:
    """Finds the argument graphs of texts. `argmine.load` and `argmine.train` return one.

    Attributes
    ----------
    description : Description
        Its settings, its labels, and how it was trained.
    precision : {"int8", "bfloat16", "float32"}
        What its encoder computes in.

    Examples
    --------
    >>> import argmine
    >>> docs = argmine.corpora.load("sample")
    >>> parser = argmine.train(docs, "my-parser", encoder="blank", epochs=1, say=lambda line: None)
    >>> parser
    <Parser of Claim, MajorClaim, Premise on blank>
    >>> [graph.id for graph in argmine.load("my-parser").parse_all(["One text.", "And another."])]
    ['text-1', 'text-2']
    >>> parser.parse(docs[0], given_components=True).components[0].spans == docs[0].components[0].spans
    True
    """

    def __init__(self, network: Network, description: Description) -> None:
        self.network, self.description = network, description
        self.tokenizer, self.precision = network.encoder.tokenizer, network.encoder.precision

    def __repr__(self) -> str:
        return f"<Parser of {', '.join(self.description.scheme.types)} on {self.description.settings.encoder}>"

    def parse(self, text: str | Document, *, given_components: bool = False) -> Document:
        """Find the argument graph of one text.

        Parameters
        ----------
        text : str or Document
            A document keeps its id, text and metadata.
        given_components : bool
            Keep the document's own spans, and predict only their types and relations.

        Returns
        -------
        Document
            Each component and relation has a confidence: the chance that it is right, in a text like the development
            texts. There are none if the parser finds that the text argues nothing. An `argmine.errors.Notice` warning
            tells if the text is in a language that the parser was not trained on.
        """
        return next(self.parse_all([text], given_components=given_components))

    def parse_all(self, texts: Iterable[str | Document], *, given_components: bool = False) -> Iterator[Document]:
        """Parse many texts lazily, in batches, and yield the documents in input order.

        Parameters
        ----------
        texts : iterable of str or Document
            Bare texts get the ids ``text-1``, ``text-2`` and so on.
        given_components : bool
            As for `parse`.
        """
        if isinstance(texts, str):
            raise InputError("parse_all takes many texts; for one, use parse")
        predict = self._from_components if given_components else self._from_text
        documents = (_document(text, number, given_components) for number, text in enumerate(texts, 1))
        noted = with_language_notes(documents, self.description.languages)
        yield from self.network.encoder.map_documents(predict, noted)

    def score(self, gold: Sequence[Document]) -> dict[str, float]:
        """Parse annotated documents, and score the parses against them.

        Returns
        -------
        dict
            F1 from raw text, and macro F1 with given components, by the names of `evaluation.scores.headline`.
        """
        return _headline(*self.compare(gold))

    def compare(self, gold: Sequence[Document]) -> tuple[list["Comparison"], list["Comparison"]]:
        """Pair each document with its parse from raw text, and with its parse from given components."""
        from argmine_tool.evaluation.matching import Comparison

        raw, given = [], []
        for document, tokens, states in self.network.encoder.encode_documents(gold):
            raw.append(Comparison(document, self._from_text(document, tokens, states)))
            # An implicit component would come back with its gold type, and count as right.
            explicit = document.without(each.id for each in document.components if not each.spans)
            given.append(Comparison(explicit, self._from_components(explicit, tokens, states)))
        return raw, given

    def edge_f1_by_bias(self, gold: Sequence[Document], biases: Sequence[float]) -> dict[float, float]:
        """Score the edges that each of some link biases would give. A text is encoded once for all of them."""
        from argmine_tool.evaluation.matching import Comparison

        parsers = {bias: copy(self) for bias in biases}
        comparisons: dict[float, list[Comparison]] = {bias: [] for bias in biases}
        for bias, parser in parsers.items():
            parser.description = replace(self.description, link_bias=bias)
        for document, tokens, states in self.network.encoder.encode_documents(gold):
            for bias, parser in parsers.items():
                comparisons[bias].append(Comparison(document, parser._from_text(document, tokens, states)))
        return {bias: _headline(found)["edge"] for bias, found in comparisons.items()}

    @torch.no_grad()
    def _from_text(self, document: Document, tokens: Tokens, states: Tensor) -> Document:
        """Parse a document's text, and ignore its annotations."""
        bare = replace(document, components=(), relations=())
        margin = _FRAGMENT_MARGIN if len(tokens) <= _FRAGMENT_TOKENS else 0
        parsed = self._find(bare, tokens, states) if len(tokens) and self._argues(states, margin) else bare
        if not parsed.components and len(arguing := self._arguing_paragraphs(tokens)):
            parsed = self._find(bare, arguing, self.network.encoder.encode([arguing])[0])
        return calibrated(parsed, self.description.calibration, given_components=False)

    def _argues(self, states: Tensor, margin: float) -> bool:
        gate = self.network.heads.gate
        return not gate or bool(gate(states) >= self.description.gate_threshold + margin)

    def _arguing_paragraphs(self, tokens: Tokens) -> Tokens:
        """The paragraphs that clearly argue when each is encoded alone, since plain context hides an argument."""
        count = tokens.opens_paragraph.sum()
        if not self.network.heads.gate or count < 2:
            return tokens[:0]
        starts = tokens.paragraph.searchsorted(np.arange(count + 1))
        alone = self.network.encoder.encode([tokens[start:stop] for start, stop in pairwise(starts)])
        return tokens[np.array([self._argues(states, _PARAGRAPH_MARGIN) for states in alone])[tokens.paragraph]]

    def _find(self, bare: Document, tokens: Tokens, states: Tensor) -> Document:
        crf = SpanCRF(self.network.heads.boundaries(states), data.boundaries(tokens))
        spans, probabilities = choose_spans(*crf.candidates())
        found = []
        for number, ((first, last), chance) in enumerate(zip(spans, probabilities.tolist(), strict=True), 1):
            start, end = int(tokens.starts[first]), int(tokens.ends[last])
            found.append(Component(f"T{number}", "", bare.text[start:end], ((start, end),), confidence=chance))
        return self._linked(bare, found, spans, tokens, states)

    @torch.no_grad()
    def _from_components(self, document: Document, tokens: Tokens, states: Tensor) -> Document:
        """Keep the document's spans. A component that is not in the text stays as it is, without a relation."""
        spans = {each.id: span for each in document.explicit if (span := tokens.covering(each.start, each.end))}
        found = [replace(each, confidence=1.0) for each in document.explicit if each.id in spans]
        rest = replace(document, components=tuple(c for c in document.components if c.id not in spans), relations=())
        parsed = self._linked(rest, found, np.array(list(spans.values())), tokens, states)
        return calibrated(parsed, self.description.calibration, given_components=True)

    def _linked(
        self, rest: Document, found: list[Component], spans: np.ndarray, tokens: Tokens, states: Tensor
    ) -> Document:
        if not found:
            return rest
        scheme = self.description.scheme
        scores = self.network.heads(states, data.components(tokens, spans, scheme, states.device))
        types, heads, links, *attributes = (each.cpu().numpy() for each in (*scores[:3], *scores.attributes))
        paragraph = tokens.paragraph[spans[:, 0]]
        graph = choose_graph(types, heads, links, attributes, paragraph, scheme, self.description.link_bias)
        return add_graph(rest, found, graph, scheme)


def _headline(raw: Sequence["Comparison"], given: Sequence["Comparison"] = ()) -> dict[str, float]:
    from argmine_tool.evaluation.matching import count_table
    from argmine_tool.evaluation.scores import headline

    return headline(count_table(raw, given))


def add_graph(document: Document, found: Sequence[Component], graph: Graph, scheme: Scheme) -> Document:
    """Add components to a document, labelled and linked as a graph says. Their confidences are their spans'."""
    spans = [each.confidence or 1.0 for each in found]
    components = []
    for index, component in enumerate(found):
        values = zip(scheme.attributes, graph.attributes, strict=True)
        attributes = {name: value for name, chosen in values if (value := scheme.values(name)[chosen[index]]) != ABSENT}
        confidence = round(float(graph.type_probabilities[index]) * spans[index], 3)
        kind = scheme.types[graph.types[index]]
        components.append(replace(component, type=kind, attributes=attributes, confidence=confidence))

    taken = {each.id for each in (*found, *document.components)}
    ids = dict(zip(graph.edges, (name for number in count(1) if (name := f"R{number}") not in taken), strict=False))
    first_edge = {edge.source: edge for edge in reversed(graph.edges)}
    relations: dict[Edge, Relation] = {}

    def relation_of(edge: Edge) -> Relation:
        """Recursive, because a linked premise takes the target and the type of its partner's relation."""
        if edge not in relations:
            source, target, label = edge
            confidence = round(graph.edges[edge] * spans[source] * spans[target], 3)
            relation = Relation(ids[edge], found[source].id, found[target].id, label.type, confidence=confidence)
            onward = first_edge.get(target)
            if onward and label.joins == "relation":
                relation = replace(relation, target=ids[onward])
            elif onward and label.joins == "partner":
                partner = relation_of(onward)
                relations[onward] = partner = replace(partner, group=partner.group or partner.id)
                relation = replace(relation, target=partner.target, type=partner.type, group=partner.group)
            relations[edge] = relation
        return relations[edge]

    for edge in graph.edges:
        relation_of(edge)
    linked = tuple(relations[edge] for edge in graph.edges)
    return replace(document, components=(*components, *document.components), relations=linked)


def _document(text: str | Document, number: int, given_components: bool) -> Document:
    if not isinstance(text, str | Document):
        raise InputError(f"a {type(text).__name__} is neither a text nor a Document; argmine.read(path) reads files")
    if isinstance(text, str) and given_components:
        raise InputError("given_components needs a Document that has components, not a bare text")
    document = Document(f"text-{number}", text) if isinstance(text, str) else text
    check_length(document)
    return document
