"""Other ways to choose components and links from a parser's scores. They were tried, and not kept."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from argmine.corpora.splitting import Split
from argmine.document import Component, Document
from argmine_papers.runs.run import Run, Tables
from argmine_tool.parser import data
from argmine_tool.parser.api import Parser, add_graph
from argmine_tool.parser.crf import SpanCRF
from argmine_tool.parser.decode import LEAST_PROBABILITY, choose_graph, choose_spans
from argmine_tool.parser.experiments import benchmarks, everyday
from argmine_tool.parser.experiments.recipe_training import Recipe, trained
from argmine_tool.parser.model import Scores
from argmine_tool.parser.tokens import Tokens
from argmine_tool.parser.tuning import gate_threshold


@dataclass(frozen=True)
class Decoder:
    """The defaults are the parser's own decoding."""

    least: float = LEAST_PROBABILITY  # of a span that is kept
    half_overlap: bool = False  # a span's probability is the sum over all spans that share half of it
    second_opinion: bool = False  # its geometric mean with that of the head that learned to tell decoys
    likely_targets: bool = False  # a link's score counts the probability of its target's span
    likely_roots: float = 0.0  # the bonus in log odds for a target that is surely a root
    least_link: float = 0.0  # the uncalibrated confidence under which a link is dropped
    with_premise: bool = False  # the premise of a dropped link goes too, unless it has premises of its own
    crf_gate: bool = False  # the likeliest span decides whether the text argues, in place of the gate


DECODERS = {
    "as shipped": Decoder(),
    "spans from .15": Decoder(least=0.15),
    "spans from .35": Decoder(least=0.35),
    "span probabilities at half overlap": Decoder(least=0.35, half_overlap=True),
    "a second classifier of spans": Decoder(least=0.35, second_opinion=True),
    "likely spans preferred as targets": Decoder(likely_targets=True),
    "likely roots preferred as targets": Decoder(likely_roots=2.0),
    "doubtful links dropped": Decoder(least_link=0.2),
    "their premises dropped too": Decoder(least_link=0.2, with_premise=True),
    "the CRF in place of the gate": Decoder(crf_gate=True),
}
_LEAST_CANDIDATE = 0.05  # the probability from which a span is scored anew


class _Text(NamedTuple):
    """An encoded text, with the CRF's candidate [spans, 2] and their probabilities."""

    document: Document
    tokens: Tokens
    states: Tensor
    spans: np.ndarray
    probabilities: np.ndarray


@torch.no_grad()
def parses(parser: Parser, gold: Sequence[Document], decoders: Sequence[Decoder]) -> list[list[Document]]:
    """Parse some texts in each way. They are encoded once, and their labels set the threshold of a `crf_gate`."""
    heads, texts = parser.network.heads, []
    for document, tokens, states in parser.network.encoder.encode_documents(gold):
        candidates = SpanCRF(heads.boundaries(states), data.boundaries(tokens)).candidates()
        texts.append(_Text(replace(document, components=(), relations=()), tokens, states, *candidates))

    passes_gate = [not heads.gate or heads.gate(each.states) >= parser.description.gate_threshold for each in texts]
    odds = torch.tensor([each.probabilities.max(initial=0) for each in texts]).logit(1e-4).numpy()
    argues = np.array([bool(each.components) for each in gold])
    passes_crf = odds >= (-np.inf if argues.all() else gate_threshold(odds[~argues], odds[argues]))
    return [
        [
            _parse(parser, text, decoder) if passes else text.document
            for text, passes in zip(texts, passes_crf if decoder.crf_gate else passes_gate, strict=True)
        ]
        for decoder in decoders
    ]


def _scores(parser: Parser, text: _Text, spans: np.ndarray) -> Scores:
    components = data.components(text.tokens, spans, parser.description.scheme, text.states.device)
    return parser.network.heads(text.states, components)


def _spans(parser: Parser, text: _Text, decoder: Decoder) -> tuple[np.ndarray, np.ndarray]:
    spans, probabilities = choose_spans(text.spans, text.probabilities, _LEAST_CANDIDATE)
    if decoder.half_overlap:
        first, last = text.spans.T
        shared = np.minimum(spans[:, 1:], last) - np.maximum(spans[:, :1], first) + 1  # [spans, candidates]
        longer = np.maximum(np.diff(spans), last - first) + 1  # [spans, candidates]
        probabilities = ((2 * shared > longer) @ text.probabilities).clip(max=1)
    if decoder.second_opinion and len(spans) and (genuine := _scores(parser, text, spans).genuine) is not None:
        probabilities = np.sqrt(probabilities * genuine.sigmoid().cpu().numpy())
    return choose_spans(spans, probabilities, decoder.least)


def _parse(parser: Parser, text: _Text, decoder: Decoder) -> Document:
    (document, tokens, *_), scheme = text, parser.description.scheme
    spans, probabilities = _spans(parser, text, decoder)
    if not len(spans):
        return document
    scores = _scores(parser, text, spans)
    types, heads, links, *attributes = (each.cpu().numpy() for each in (*scores[:3], *scores.attributes))
    bonus = decoder.likely_targets * np.log(probabilities) + decoder.likely_roots * np.exp(heads[:, scheme.reach])
    offsets = np.arange(-scheme.reach, scheme.reach + 1)
    targets = (np.arange(len(spans))[:, None] + offsets).clip(0, len(spans) - 1)  # [components, band]
    heads = heads + bonus[targets] * (offsets != 0)
    paragraph = tokens.paragraph[spans[:, 0]]
    graph = choose_graph(types, heads, links, attributes, paragraph, scheme, parser.description.link_bias)
    parsed = add_graph(document, components_at(document, tokens, spans, probabilities), graph, scheme)

    doubtful = [each for each in parsed.relations if (each.confidence or 0) < decoder.least_link]
    if decoder.with_premise:
        return parsed.without({each.source for each in doubtful} - {each.target for each in parsed.relations})
    return replace(parsed, relations=tuple(each for each in parsed.relations if each not in doubtful))


def run_of(recipe: Recipe, sets: Sequence[str]) -> Run:
    """The run that scores a recipe's parser with each of `DECODERS`, on some sets of texts together."""
    run = benchmarks.run_of(recipe, sets)
    decoders = {name: asdict(each) for name, each in DECODERS.items()}
    return replace(run, method=METHOD, settings={"recipe": run.settings, "decoders": decoders})


def _score(run: Run, corpora: benchmarks.Data, _: Split | None) -> Tables:
    parser = trained(Recipe.from_dict(run.settings["recipe"]), corpora[0])
    gold = [document for documents in corpora[1].values() for document in documents]
    named = run.settings["decoders"]
    found = parses(parser, gold, [Decoder(**fields) for fields in named.values()])
    # With the components given, these decoders do not differ, so that is not counted.
    return {
        name: everyday.counts(gold, raw, gold).filter(regex="^(?!given)")
        for name, raw in zip(named, found, strict=True)
    }


METHOD = replace(benchmarks.METHOD, name="decoders", compute=_score, seconds_spent=None)


def components_at(document: Document, tokens: Tokens, spans: np.ndarray, probabilities: np.ndarray) -> list[Component]:
    """Make a component without a type of each of some [spans, 2], with its probability as its confidence."""
    offsets = zip(tokens.starts[spans[:, 0]].tolist(), tokens.ends[spans[:, 1]].tolist(), strict=True)
    return [
        Component(f"T{number}", "", document.text[start:end], ((start, end),), confidence=float(probability))
        for number, ((start, end), probability) in enumerate(zip(offsets, probabilities, strict=True), 1)
    ]
