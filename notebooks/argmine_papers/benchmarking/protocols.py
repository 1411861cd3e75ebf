"""What a new row is set beside: a paper's table with its splits and seeds, or the same task on the user's corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from argmine._support.source import digest
from argmine.corpora.splitting import FOLDS, Split
from argmine.decoding import count_roots
from argmine.document import Document
from argmine.errors import InputError
from argmine.text import passages, sentences
from argmine.text.annotation import BLANK
from argmine_papers.potash import baselines
from argmine_papers.potash import published as potash_published
from argmine_papers.potash.experiments import Potash
from argmine_papers.potash.methods import BASELINES
from argmine_papers.rooney import published as rooney_published
from argmine_papers.rooney.experiments import REFERENCE, Rooney, setting_name
from argmine_papers.rooney.methods import text_groups
from argmine_papers.runs.run import OwnCorpus, Run

# Each with its corpus, the paper's numbers, and the row that is the paper's model.
POTASH = {
    "potash2017/table1": ("essays", potash_published.TABLE_1, "Joint Model"),
    "potash2017/table2": ("microtexts", potash_published.TABLE_2, "Joint Model"),
    "potash2017/table3": ("essays", potash_published.TABLE_3, "All features"),
}
# Each with the setting that it varies, and that setting's values.
ROONEY: dict[str, tuple[str, Sequence[Any]]] = {
    "rooney2012/figure2": ("decay", [tenths / 10 for tenths in range(1, 11)]),
    "rooney2012/figure3": ("n", [1, 2, 3]),
    "rooney2012/figure4": ("weights", [(1, 1, 1), (1, 1, 0), (2, 1, 1)]),
}
_MOST_EXACT_SENTENCES = 15_000  # beyond them the kernel is approximated, since its matrix would take gigabytes


@dataclass(frozen=True)
class Protocol:
    """The rows of a table, and how a new one is trained and scored.

    Attributes
    ----------
    rows : dict
        The runs of each row that is already there.
    template : list of Run
        A new row has a run with the corpus, split and seed of each.
    against : str
        The row to compare with by default, if there is one.
    folds : int
        How many runs in a row make one repetition.
    published : mapping
        The paper's numbers.
    """

    rows: dict[str, list[Run]]
    template: list[Run]
    against: str = ""
    folds: int = 1
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


def potash_table(study: Potash, table: str, links: str) -> Protocol:
    """One of the paper's tables, cut to the study's seeds or folds."""
    corpus, published, model = POTASH[table]
    if corpus == "essays" and study.folds:
        raise InputError(f"{table} has one official split, and so takes no folds; give fewer seeds")
    if corpus == "microtexts" and study.seeds:
        raise InputError(f"each fold of {table} has a seed of its own, so it takes no seeds; give fewer folds")
    rows = {name: getattr(study, corpus)(name, links=links) for name in published}
    runs = len(rows[model])
    folds = 1 if corpus == "essays" else runs if runs % FOLDS else FOLDS
    return Protocol(rows, rows[model], model, folds, published)


def rooney_figure(study: Rooney, figure: str, seeds: Sequence[int]) -> Protocol:
    """One of the paper's figures, with a cross-validation for each seed."""
    setting, values = ROONEY[figure]
    rows = {
        f"{setting} = {setting_name(value)}": [replace(study.kernel(**{setting: value}), seed=seed) for seed in seeds]
        for value in values
    }
    reference = f"{setting} = {setting_name(REFERENCE[setting])}"
    return Protocol(rows, rows[reference], reference, 1, {reference: {"overall": rooney_published.ACCURACY}})


def passages_of(documents: list[Document], folds: int, seeds: Sequence[int], reading: Mapping[str, Any]) -> Protocol:
    """Cross-validation on the user's documents, beside those baselines that suit their annotation."""
    corpus, reading = _own(documents), {name: reading[name] for name in reading.keys() & {"model", "scope", "links"}}
    gold = passages(documents, model=BLANK, **{name: reading[name] for name in reading.keys() - {"model"}})
    types = {kind for passage in gold for kind in passage.types}
    single_trees = types == {"Claim", "Premise"} and all(count_roots(passage.heads) == 1 for passage in gold)
    runs = [
        Run(
            BASELINES,
            "",
            f"fold-{fold}",
            seed,
            reading,
            {"single_trees": single_trees},
            own=replace(corpus, split=split),
        )
        for seed in seeds
        for fold, split in enumerate(grouped_folds(documents, folds, seed))
    ]
    rows = dict.fromkeys(baselines.names(single_trees), runs)
    if not {"Claim", "Premise"} <= types <= {"MajorClaim", "Claim", "Premise"}:
        del rows["ILP Joint Model"]  # it turns every root into a Claim, and all else into a Premise
    return Protocol(rows, runs, folds=folds)


def sentences_of(documents: list[Document], folds: int, paper: Protocol, reading: Mapping[str, Any]) -> Protocol:
    """The rows of a figure on the user's documents, in folds that are grouped by text."""
    corpus = _own(documents)
    grouped_folds(documents, folds, 0)  # refuses too many or too few
    is_large = len(sentences(documents, model=BLANK)) > _MOST_EXACT_SENTENCES
    changes = {"grouped": True, "folds": folds, "landmarks": 2000 if is_large else None}
    rows = {
        name: [
            replace(run, corpus="", own=corpus, reading=reading, settings={**run.settings, **changes}) for run in runs
        ]
        for name, runs in paper.rows.items()
    }
    return Protocol(rows, rows[paper.against], paper.against)


def grouped_folds(documents: Sequence[Document], folds: int, seed: int) -> list[Split]:
    """The ids of each fold's training and test documents. Copies of a text are in the same fold."""
    text_of = dict(zip((each.id for each in documents), text_groups(documents), strict=True))
    texts = np.random.default_rng(seed).permutation(sorted(set(text_of.values()))).tolist()
    if len(texts) < 4:
        raise InputError(f"cross-validation needs at least 4 different annotated texts, but there are {len(texts)}")
    if not 2 <= folds <= len(texts):
        raise InputError(f"folds={folds}, but it must be from 2 to the number of different texts, {len(texts):,}")
    place = {text: at % folds for at, text in enumerate(texts)}
    fold_of = {name: place[text] for name, text in text_of.items()}
    return [
        ([name for name in fold_of if fold_of[name] != fold], [name for name in fold_of if fold_of[name] == fold])
        for fold in range(folds)
    ]


def _own(documents: list[Document]) -> OwnCorpus:
    for name, count in Counter(each.id for each in documents).most_common(1):
        if count > 1:
            raise InputError(f"{count} documents have the id {name!r}; give each an id of its own")
    return OwnCorpus(
        digest(ascii([(each.id, each.text, each.components, each.relations) for each in documents])), documents
    )
