"""Score one or two systems against gold documents: pair the documents, count, resample and report."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from argmine.document import STANCE, Component, Document, Relation, as_documents, squeezed
from argmine.errors import InputError, notify
from argmine.metrics.f1 import by_document, f1_scores, total_f1
from argmine_papers.bootstrap import Estimate, Resampling, estimate, swap_test
from argmine_tool.evaluation import morio
from argmine_tool.evaluation.matching import Comparison, count_table, positions

RAW_TEXT = ("edge", "span", "component", "relation")
GIVEN = ("type_macro", "link_macro", "polarity_macro")
# Roots are easy and can outnumber the edges, so wherever `relation` is shown, it says that it counts them.
SHOWN_AS = {"edge": "annotated edges", "relation": "relations counting roots"}
_ORDER = (*RAW_TEXT, "type", "link", "no", "polarity")  # by the first word of a metric


def evaluate(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    other: Iterable[Document] | None = None,
    *,
    unlabelled: bool = False,
) -> dict[str, Any]:
    """Score predicted argument graphs against gold ones, with bootstrap intervals.

    Parameters
    ----------
    gold, predicted : iterable of Document
        The same texts, in any order.
    other : iterable of Document, optional
        A second system's predictions, for a paired test.
    unlabelled : bool
        Score only spans and links, as for a system that has another corpus's labels. A stance then counts as a link.

    Returns
    -------
    dict
        The F1 scores by name, with `intervals`, `counts`, `labels` and `morio`. A score with no gold instance is None.
        With a second system, `other` holds its scores and `difference` the test of `predicted` minus `other`.

    Examples
    --------
    >>> import argmine
    >>> gold = argmine.corpora.load("sample")
    >>> report = evaluate(gold, [doc.without(relation.id for relation in doc.relations) for doc in gold])
    >>> report["component_f1"], report["edge_f1"]
    (1.0, 0.0)
    """
    gold = as_documents(gold)
    pairs = [paired(gold, each, unlabelled) for each in (predicted, other) if each is not None]
    tables = [counts_by_document(*pair, unlabelled) for pair in pairs]
    resampling = Resampling([document.id for document in gold])
    draws = [resampling.scores([[table]], f1_scores) for table in tables]
    report, *second_report = (
        _report(table, scores) | {"morio": {} if unlabelled else _morio_scores(*pair, resampling)}
        for table, scores, pair in zip(tables, draws, pairs, strict=True)
    )
    if other is not None:
        gap = estimate(draws[0] - draws[1])
        first, second = tables[0].align(tables[1], fill_value=0)
        p_values = swap_test(first, second, f1_scores)
        report["other"] = second_report[0]
        report["difference"] = {
            metric_key(metric): {"value": value, "interval": [gap.low[metric], gap.high[metric]], "p": p_values[metric]}
            for metric, value in gap.value.dropna().items()
            if "/" not in metric or metric.startswith("type_")
        }
    return report


def paired(
    gold: list[Document], predicted: Iterable[Document], unlabelled: bool
) -> tuple[list[Document], list[Document]]:
    """The gold documents and their predictions, checked and in the same order."""
    if not gold:
        raise InputError("there is no gold document")
    system = _pair_up(gold, _in_gold_case(as_documents(predicted), gold))
    if not any(document.components for document in gold):
        raise InputError("the gold documents have no component; are their annotation files beside them?")
    if unlabelled:
        return list(map(without_labels, gold)), list(map(without_labels, system))
    if _types(system) and _types(system).isdisjoint(_types(gold)):
        notify("No predicted type is one of the gold's. To score spans and links, give --unlabelled (unlabelled=True)")
    return gold, system


def counts_by_document(gold: Sequence[Document], system: Sequence[Document], unlabelled: bool) -> pd.DataFrame:
    """A row of counts for each of the `paired` documents. Types, links and polarity count only if all spans agree."""
    found = list(map(Comparison, gold, system))
    table = count_table(found, found if all(each.same_components for each in found) else ())
    return table.filter(regex="^(edge|span|link|no_link)[ _]") if unlabelled else table


def headline(counts: pd.DataFrame) -> dict[str, float]:
    """The main F1 scores of a `count_table`, as far as its documents have gold instances for them."""
    return total_f1(counts).reindex([*RAW_TEXT, *GIVEN]).dropna().round(4).to_dict()


def in_words(scores: Mapping[str, float]) -> str:
    """The `headline` scores as one line for a person to read."""

    def listed(names: Sequence[str]) -> str:
        shown = {SHOWN_AS.get(name, name.removesuffix("_macro")): scores[name] for name in names if name in scores}
        return ", ".join(f"{name} {score:.3f}" for name, score in shown.items())

    parts = {"F1 from raw text": listed(RAW_TEXT), "Macro F1 with given components": listed(GIVEN)}
    return " ".join(f"{title}: {listing}." for title, listing in parts.items() if listing)


def _pair_up(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """The predictions in the order of the gold documents: by id where the texts agree, and else by text."""
    for side, documents in (("gold", gold), ("predicted", predicted)):
        if repeated := [name for name, count in Counter(each.id for each in documents).items() if count > 1]:
            raise InputError(f"two {side} documents have the id {repeated[0]!r}")
    texts = {each.id: squeezed(each.text) for each in gold}
    found = {each.id: each for each in predicted if texts.get(each.id) == squeezed(each.text)}
    by_text: dict[str, deque[Document]] = defaultdict(deque)
    for each in predicted:
        if each.id not in found:
            by_text[squeezed(each.text)].append(each)
    _reject_ambiguous_copies([each for each in gold if each.id not in found], by_text)
    for name, text in texts.items():
        if name not in found and text and by_text[text]:
            found[name] = by_text[text].popleft()
    missing, extra = texts.keys() - found.keys(), {each.id for rest in by_text.values() for each in rest}
    faults = {
        "have different texts on the two sides": missing & extra,
        "have no prediction": missing - extra,
        "have no gold document": extra - missing,
    }
    if messages := [f"{len(names)} {fault} ({_first_few(names)})" for fault, names in faults.items() if names]:
        raise InputError("the documents do not pair up: " + "; ".join(messages))
    return [found[name] for name in texts]


def _reject_ambiguous_copies(gold: list[Document], predicted: Mapping[str, Sequence[Document]]) -> None:
    """Copies of one text may be paired in any order only if, on one side or the other, they all have the same graph."""

    def differ(copies: Sequence[Document]) -> bool:
        return len(copies) > 1 and len(set(map(_graph, copies))) > 1

    by_text = defaultdict(list)
    for each in gold:
        by_text[squeezed(each.text)].append(each)
    unclear = {each.id for text, same in by_text.items() if differ(same) and differ(predicted[text]) for each in same}
    if unclear:
        raise InputError(
            f"{len(unclear)} gold documents repeat a text with different annotations ({_first_few(unclear)}), and no "
            "prediction has their ids, so it is unknown which belongs to which. Give the predictions the gold ids"
        )


def _graph(document: Document) -> tuple:
    """The fields of a document that affect a score."""
    places = positions(document)
    return (
        *((each.id, each.type, places[each.id], each.attributes.get(STANCE)) for each in document.components),
        *((each.id, each.type, each.source, each.target, each.group) for each in document.relations),
    )


def _first_few(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (", ..." if len(names) > 3 else "")


def _types(documents: Sequence[Document]) -> set[str]:
    return {component.type for document in documents for component in document.components}


def _in_gold_case(system: Sequence[Document], gold: Sequence[Document]) -> list[Document]:
    """A system's documents with their types in the gold documents' letter case."""
    types = _types(gold)
    by_fold = {name.casefold(): name for name in sorted(types)}

    def respell(part: Component) -> Component:
        return part if part.type in types else replace(part, type=by_fold.get(part.type.casefold(), part.type))

    return [replace(document, components=tuple(map(respell, document.components))) for document in system]


def without_labels(document: Document) -> Document:
    """Keep the spans, and one plain edge between components for each relation and stance."""
    components = [replace(each, type="", attributes={}) for each in document.components]
    links = [
        Relation(relation.id, source, target, "", confidence=relation.confidence)
        for source, target, relation, _ in document.links(stances=True)
    ]
    return replace(document, components=tuple(components), relations=tuple(links))


def _morio_scores(gold: Sequence[Document], system: Sequence[Document], resampling: Resampling) -> dict[str, Any]:
    table = by_document((ours.id, morio.counts(ours, theirs)) for ours, theirs in zip(gold, system, strict=True))
    found = estimate(resampling.scores([[table]], morio.scores))
    return {name: _with_interval(found, name) for name in found.value.index}


def _with_interval(found: Estimate, metric: str) -> dict[str, Any]:
    if pd.isna(found.value[metric]):
        return {"f1": None, "interval": None}
    return {"f1": float(found.value[metric]), "interval": [found.low[metric], found.high[metric]]}


def metric_key(metric: str) -> str:
    """A metric's key in the report: `span` -> `span_f1`, and `span_50` -> `span_f1_50`."""
    return f"{metric.removesuffix('_50')}_f1_50" if metric.endswith("_50") else f"{metric}_f1"


def _report(table: pd.DataFrame, draws: pd.DataFrame) -> dict[str, Any]:
    """One system's scores, from its counts by document and its scores in each draw."""
    found, totals = estimate(draws), table.sum()
    report: dict[str, Any] = {"documents": len(table)}
    details: dict[str, Any] = {"intervals": {}, "counts": {}, "labels": {"component": {}, "relation": {}}}
    for metric in sorted(draws.columns, key=lambda name: _ORDER.index(re.split("[_/]", name)[0])):
        score = _with_interval(found, metric)
        counts = {kind: int(totals[f"{metric} {kind}"]) for kind in ("tp", "fp", "fn") if f"{metric} tp" in totals}
        part, _, label = metric.partition("/")
        if label and part in details["labels"]:
            details["labels"][part][label] = score | counts
        else:
            report[metric_key(metric)], details["intervals"][metric_key(metric)] = score["f1"], score["interval"]
            if counts:
                details["counts"][metric_key(metric)] = counts
    return report | details
