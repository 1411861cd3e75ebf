"""`argmine.compare`: one table of several systems' predictions for the same gold documents."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from argmine.document import Document, as_documents
from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine_papers.score_table import ScoreTable
from argmine_tool.evaluation.scores import counts_by_document, metric_key, paired
from argmine_tool.io.sources import read

Source = str | os.PathLike[str] | Document | Iterable[Document]

_WITH_GIVEN_COMPONENTS = ("type_macro_f1", "link_macro_f1", "link_f1", "edge_f1")
_FROM_RAW_TEXT = ("span_f1", "component_f1", "edge_f1", "edge_f1_50")


def compare(gold: Source, systems: Mapping[str, Source | Sequence[Source]], *, unlabelled: bool = False) -> ScoreTable:
    """Score several systems on the same gold documents, and test each against the best.

    Parameters
    ----------
    gold : documents, path or str
        Documents, or anything that `argmine.read` reads, such as a folder or ``"cdcp:test"``.
    systems : mapping
        Each system's predictions in the same form, by the name of its row. A list of several, one for each seed, gives
        their mean and standard deviation.
    unlabelled : bool
        Score only spans and links, as `argmine.evaluate` does.

    Returns
    -------
    ScoreTable
        Its metrics are the keys of `argmine.evaluate`.

    Examples
    --------
    >>> import argmine
    >>> gold = argmine.corpora.load("sample")
    >>> unlinked = [doc.without(relation.id for relation in doc.relations) for doc in gold]
    >>> table = compare(gold, {"perfect": gold, "no links": unlinked})
    >>> table.to_frame().query("metric == 'edge_f1'")[["row", "ours"]].to_numpy().tolist()
    [['perfect', 1.0], ['no links', 0.0]]
    >>> print(table.to_latex(metrics=["edge_f1"]))  # doctest: +ELLIPSIS
    % Needs ...
    perfect & \\textbf{1.000} \\\\
    no links & .000$^\\dagger$ \\\\
    ...
    """
    if not isinstance(systems, Mapping) or not systems:
        raise InputError('name the systems to compare, as in compare(gold, {"mine": predicted, "theirs": "folder/"})')
    gold = _documents(gold)
    counts = {}
    for name, predictions in systems.items():
        try:
            runs = [paired(gold, _documents(run), unlabelled) for run in _runs(predictions)]
            counts[str(name)] = [[counts_by_document(*run, unlabelled)] for run in runs]
        except InputError as error:
            raise InputError(f"system {name!r}: {error}") from error
    table = ScoreTable.of(counts, _scores, ())
    given = table.scores.query("metric == 'span_f1'").ours.eq(1).all()
    shown = [metric for metric in (_WITH_GIVEN_COMPONENTS if given else _FROM_RAW_TEXT) if metric in table.metrics]
    return replace(table, shown=shown)


def _documents(source: Source) -> list[Document]:
    return read(source) if isinstance(source, str | os.PathLike) else as_documents(source)


def _runs(predictions: Source | Sequence[Source]) -> list[Source]:
    """One system's predictions as a list of runs."""
    if isinstance(predictions, str | os.PathLike) or not isinstance(predictions, Iterable):
        return [predictions]
    parts: list = list(predictions)
    return [parts] if not parts or any(isinstance(part, Document) for part in parts) else parts


def _scores(counts: pd.DataFrame) -> pd.DataFrame:
    """The scores at the top level of `evaluate`'s report, which leaves out those of single relation labels."""
    return f1_scores(counts.filter(regex="^(?!component/|relation/)")).rename(columns=metric_key)
