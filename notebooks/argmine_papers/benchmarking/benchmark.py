"""`argmine.benchmark`: run estimators as a paper ran its systems, and return its table with their rows added."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from inspect import signature
from typing import Any

import pandas as pd
from sklearn.base import clone

from argmine._support.paths import home
from argmine.corpora.splitting import FOLDS
from argmine.document import Document, as_documents
from argmine.errors import ArgmineError, InputError, notify
from argmine.metrics.f1 import f1_scores
from argmine.pointer import JointPointer, Network
from argmine.pointer.fast import AUTOGRAD_SLOWDOWN
from argmine.text import passages, sentences
from argmine_papers.benchmarking import protocols
from argmine_papers.benchmarking.methods import POINTER_ROW, on_passages, on_sentences
from argmine_papers.benchmarking.protocols import POTASH, ROONEY, Protocol
from argmine_papers.bootstrap import Replicates
from argmine_papers.lab.parameters import checked
from argmine_papers.lab.tables import counted
from argmine_papers.paths import shipped
from argmine_papers.potash.experiments import Potash, table_of
from argmine_papers.rooney import experiments as rooney
from argmine_papers.rooney.methods import labelled_sentences
from argmine_papers.runs.profiles import PROFILES
from argmine_papers.runs.provenance import source_of
from argmine_papers.runs.record import Record
from argmine_papers.runs.run import Method, Run
from argmine_papers.runs.runner import Runner, duration
from argmine_papers.runs.store import Store
from argmine_papers.score_table import ScoreTable

_TRIVIAL_SHARE = 0.95  # of a row's decisions that one trivial rule must describe for the table to say so


def benchmark(
    systems: Mapping[str, Any],
    table: str,
    *,
    against: str = "",
    folds: int = 0,
    seeds: int | Sequence[int] = 0,
    corpus: Iterable[Document] | None = None,
    jobs: int = 1,
    scheduler: str = "",
    profile: str = "standard",
    runner: Runner | None = None,
    **reading: Any,
) -> ScoreTable:
    """Train and test estimators on a paper's splits and seeds, and add their rows to its table.

    Each run is kept in the user's cache, so an interrupted call resumes, and a repeated one trains only what changed.

    Parameters
    ----------
    systems : mapping
        Estimators, by the names of their rows. Each run fits a copy, whose `seed` or `random_state` is the run's.
        For Potash et al., ``fit(passages)`` gets passages with their gold, and ``predict(passages)`` gets others
        without it. It returns an object for each, with `heads` and optionally `types`. A `JointPointer` gets the
        table's settings, but for those that it was given. For Rooney et al., the two are
        ``fit(tokens, labels)`` and ``predict(tokens)``.
    table : str
        ``potash2017/table1`` to ``table3``, or ``rooney2012/figure2`` to ``figure4``.
    against : str
        The row that each is compared with, in a paired interval. By default it is the paper's model.
    folds : int
        Use only so many of Table 2's 50 folds. With `corpus`, the number of folds, by default 5.
    seeds : int or sequence of int
        How many seeds, or which. By default Tables 1 and 3 have five, and all else one.
    corpus : iterable of Document, optional
        Cross-validate on these in place of the paper's corpus, with copies of a text in the same fold. The table's
        other rows are then computed too: the baselines that suit the annotation, or the figure's kernels.
    jobs : int
        How many runs to compute at once.
    scheduler : str
        The address of a Dask cluster to compute on.
    profile : {"standard", "sample", "paper"}
        ``sample`` tries the call on the bundled sample with a tiny network, in seconds.
    runner : Runner, optional
        A notebook's ``lab.runner``, in place of `jobs` and `scheduler`.
    **reading
        For `argmine.text.passages` or `sentences`, such as `encoder`. Those that change the gold labels, `links` and
        `premises`, apply to the paper's rows too.

    Returns
    -------
    ScoreTable

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> table = benchmark({"Chance": DummyClassifier(strategy="uniform")}, "rooney2012/figure3", profile="sample")
    >>> table.to_frame().row.unique().tolist()
    ['n = 1', 'n = 2', 'n = 3', 'Chance']
    """
    _check_estimators(systems)
    if not runner:
        store = Store(home() / "runs", (shipped("results"),))
        in_jupyter = type(sys.stderr).__module__.startswith("ipykernel")  # which shows standard error as a warning
        progress = sys.stdout if in_jupyter else sys.stderr
        runner = Runner(store, checked("jobs", jobs), scheduler, progress)
    study = Potash(runner, PROFILES[checked("profile", profile)], checked("seeds", seeds), checked("folds", folds))
    reading = {"model": study.profile.language_model} | reading
    protocol = _protocol(study, table, None if corpus is None else as_documents(corpus), reading)
    if taken := systems.keys() & protocol.rows.keys():
        raise InputError(f"the table already has a row {min(taken)!r}; give yours another name")
    if against and against not in (names := [*protocol.rows, *systems]):
        raise InputError(f"against={against!r}, but the rows are {', '.join(names)}")

    settings = getattr(study.profile, POTASH[table][0]) if table in POTASH else None
    new = {name: _runs(estimator, protocol.template, reading, settings) for name, estimator in systems.items()}
    _say_cost(runner, protocol, new, systems)
    records = _existing_rows(runner, protocol) | runner.groups(new)
    counts = {name: _counts(name, found, protocol) for name, found in records.items()}
    against = next(name for name in (against, protocol.against, *systems) if name in counts)
    score, shown = (
        (f1_scores, ["type_macro", "link_macro"]) if table in POTASH else (rooney.scores, ["overall", "macro_f1"])
    )
    notes = [note for name in systems for note in _trivial(name, records[name])]
    for note in notes:
        notify(f"{note} It has learnt next to nothing: check its loss, its learning rate and its epochs.")
    return replace(ScoreTable.of(counts, score, shown, against, protocol.published), notes=notes)


def _check_estimators(systems: Mapping[str, Any]) -> None:
    if not isinstance(systems, Mapping) or not systems or not all(isinstance(name, str) for name in systems):
        raise InputError('name your estimators, as in benchmark({"Mine": JointPointer(network=Mine)}, ...)')
    for name, each in systems.items():
        if isinstance(each, type) or not (hasattr(each, "fit") and hasattr(each, "predict")):
            raise InputError(f"{name!r} must be an object with fit and predict, such as JointPointer(network=Mine)")


def _protocol(study: Potash, table: str, documents: list[Document] | None, reading: Mapping[str, Any]) -> Protocol:
    if table not in POTASH | ROONEY:
        raise InputError(f"there is no table {table!r} to add rows to; choose from {', '.join(POTASH | ROONEY)}")
    options = list(signature(passages if table in POTASH else sentences).parameters)[1:]
    if unknown := reading.keys() - options:
        raise InputError(f"there is no option {min(unknown)!r}; the input of {table} has {', '.join(options)}")
    if not isinstance(study.folds, int):
        raise InputError(f"folds={study.folds}, but it must be a number of folds")
    seeds, folds = study.each_seed if study.seeds else [0], study.folds or FOLDS
    if table in POTASH:
        if documents is not None:
            return protocols.passages_of(documents, folds, seeds, reading)
        if reading.get("scope", "paragraph") != "paragraph":
            raise InputError("another scope gives other pairs to score, so the paper's rows could not be compared")
        return protocols.potash_table(study, table, reading.get("links", "peldszus"))
    paper = protocols.rooney_figure(
        rooney.Rooney(study.runner, study.profile, reading.get("premises", "all")), table, seeds
    )
    if documents is not None:
        return protocols.sentences_of(documents, folds, paper, reading)
    if study.folds or reading["model"] != study.profile.language_model:
        raise InputError(
            f"{table} is recorded for whole cross-validations of its own sentences, so it takes no folds or model"
        )
    return paper


def _runs(
    estimator: Any, template: list[Run], reading: dict[str, Any], settings: Mapping[str, Any] | None
) -> list[Run]:
    """A new row's runs. `settings` are those of the table's pointer model, or None where sentences are classified."""
    if isinstance(estimator, JointPointer) and settings is not None:
        estimator = clone(estimator).set_params(**{**settings, **estimator.changes})
    functions = {name: value for name, value in reading.items() if callable(value)}  # they count as source
    reading = {name: value for name, value in reading.items() if name not in functions}
    if type(estimator) is JointPointer and (estimator.network, estimator.device, functions) == (Network, "auto", {}):
        return [
            replace(run, method=POINTER_ROW, reading=reading, settings=asdict(estimator.settings)) for run in template
        ]
    compute, prepare = (on_sentences, labelled_sentences) if settings is None else (on_passages, passages)
    method = Method("benchmark", partial(compute, clone(estimator, safe=False)), partial(prepare, **functions))
    # With the source in its key, an edited estimator is another run, and sets no record aside.
    own = {"estimator": source_of(method).name}
    own |= {name: template[0].settings[name] for name in ("grouped", "folds") if settings is None}
    return [replace(run, method=method, reading=reading, settings=own) for run in template]


def _say_cost(runner: Runner, protocol: Protocol, new: Mapping[str, list[Run]], systems: Mapping[str, Any]) -> None:
    sources = cache(source_of)
    recorded = [record.origin["seconds"] for record in map(runner.store.any_record, protocol.template[:1]) if record]
    for name, runs in new.items():
        if absent := sum(not runner.store.get(run, sources(run.method)) for run in runs):
            cost = "The progress bar gives the time left"
            if recorded and protocol.against:
                slowdown = 1 if getattr(systems[name], "network", Network) is Network else AUTOGRAD_SLOWDOWN
                pace = f"At the pace of {protocol.against}{', by autograd' * (slowdown > 1)}"
                cost = f"{pace}, that is about {duration(absent * recorded[0] * slowdown)} of one core"
            print(f"{name}: {counted(absent, 'run')} to compute. {cost}.", file=runner.progress or sys.stderr)


def _existing_rows(runner: Runner, protocol: Protocol) -> dict[str, list[Record]]:
    try:
        return runner.groups(protocol.rows)
    except ValueError as error:  # scikit-learn's answer to training data of one class
        if isinstance(error, ArgmineError) or not protocol.template[0].own:
            raise
        notify(f"The paper's systems are left out, since they cannot be trained on these folds: {error}")
        return {}


def _counts(row: str, records: list[Record], protocol: Protocol) -> Replicates:
    """A row's counts by repetition. The user's folds may be tiny, so they are pooled and not averaged."""
    name = (
        "texts" if "texts" in records[0].tables else "test" if "rules" in records[0].tables else table_of(row, records)
    )
    tables = [record[name] for record in records]
    repetitions = [tables[at : at + protocol.folds] for at in range(0, len(tables), protocol.folds)]
    return [[pd.concat(folds).fillna(0)] for folds in repetitions] if protocol.template[0].own else repetitions


def _trivial(row: str, records: list[Record]) -> list[str]:
    """A sentence for each rule that describes nearly all that a row predicts, without a look at the words."""
    if "rules" in records[0].tables:
        followed = pd.concat(record["rules"] for record in records).sum()
        total, items = followed.pop("components"), "components"
    else:
        confusions = pd.concat(record["texts"] for record in records).sum()
        followed = confusions.groupby(lambda pair: f"answers {pair.partition('>')[2]}").sum()
        total, items = confusions.sum(), "sentences"
    rules = followed[followed >= max(_TRIVIAL_SHARE * total, 1)].nlargest(1)
    return [
        f"{row} only repeats a trivial rule: it {rule} for {count / total:.0%} of the {items}."
        for rule, count in rules.items()
    ]
