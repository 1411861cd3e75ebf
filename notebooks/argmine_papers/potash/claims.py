"""The empirical claims of Potash et al., our own questions about the pointer model, and the runs that answer them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from argmine.corpora.splitting import FOLDS
from argmine.errors import InputError
from argmine.metrics.f1 import f1_scores
from argmine.pointer.settings import PRESETS
from argmine_papers.bootstrap import Replicates, Resampling
from argmine_papers.lab.cells import carries_runs, cells, once
from argmine_papers.lab.tables import HEADINGS
from argmine_papers.potash import controls, published
from argmine_papers.potash.audit import LINKS
from argmine_papers.potash.controls import ACTIVATIONS, JOINT, NO_FC
from argmine_papers.potash.experiments import Potash
from argmine_papers.verdicts import (
    GENERAL,
    REPLICATES,
    Claim,
    Evidence,
    Finding,
    Meaning,
    pairs,
    percentile_interval,
    with_seed_error,
)

ILP, PAPER = "ILP Joint Model", "the paper's"
NO_DECODER, NO_BOW, NO_STRUCTURE, NO_VECTORS = "Joint Model No Seq2Seq", "No BOW", "No structural", "No Embeddings"
TUNED_JOINT, TUNED_NO_FC = TUNED = {f"{system}, tuned": system for system in (JOINT, NO_FC)}
PUBLISHED_ESSAYS = published.TABLE_1 | published.TABLE_3 | published.TABLE_4
PUBLISHED_ESSAYS |= {PAPER: published.TABLE_1[JOINT], f"{PAPER} {ILP}": published.TABLE_1[ILP]}
PUBLISHED_ESSAYS |= {name: published.TABLE_1[system] for name, system in TUNED.items()}
PUBLISHED_MICROTEXTS = published.TABLE_2 | {PAPER: published.TABLE_2[JOINT]}


def _claim(words: str, place: str, meaning: Meaning, task: str, *second: str, first: Sequence[str] = (JOINT,)) -> Claim:
    """A claim about the macro F1 of `task`: that of the joint model, or of each of `first`, minus each of `second`."""
    measure = f"{task} F1: {' and '.join(first)} minus {' and '.join(second)}"
    return Claim(words, meaning, measure, pairs(first, second, f"{task}_macro"), place)


def _best(words: str, table: Mapping[str, object], metrics: Sequence[str]) -> Claim:
    """The joint model beats each earlier system of a table on each metric."""
    earlier = [name for name in table if name not in PRESETS]
    measure = f"each F1: {JOINT} minus each earlier system"
    return Claim(words, "better", measure, pairs([JOINT], earlier, *metrics), "§6")


ESSAY_CLAIMS = [
    _claim("Essays: the type score is reached", "Table 1", "no worse", "type", PAPER),
    _claim("Essays: the link score is reached", "Table 1", "no worse", "link", PAPER),
    _best("Essays: the best on all 7 metrics", published.TABLE_1, published.METRICS),
    _claim("The model beats the ILP on links", "§6", "better", "link", ILP),
    _claim("The model beats the ILP on types", "§6", "better", "type", ILP),
    _claim("Joint training is vital", "§6", "much better", "link", "Single-Task Model"),
    _claim("The decoder helps links", "§1 and §6", "better", "link", NO_DECODER),
    _claim("The decoder helps types", "§1 and §6", "better", "type", NO_DECODER),
    _claim("The FC layer is crucial, at dropout 0.9", "§6", "much better", "link", NO_FC),
    _claim("The FC layer is crucial, dropout tuned", "§6", "much better", "link", TUNED_NO_FC, first=[TUNED_JOINT]),
    _claim("Sigmoid beats relu and elu", "footnote 1", "better", "link", *ACTIVATIONS),
    _claim("The bag of words helps links most", "§6", "better", "link", NO_BOW, first=[NO_STRUCTURE, NO_VECTORS]),
    _claim("Structure helps links least", "§6", "better", "link", NO_BOW, NO_VECTORS, first=[NO_STRUCTURE]),
    _claim("Bag of words and structure help types", "§6", "better", "type", NO_BOW, NO_STRUCTURE),
    _claim("Embeddings help types least", "§6", "better", "type", NO_BOW, NO_STRUCTURE, first=[NO_VECTORS]),
    _claim("Average pooling is worst", "§6", "better", "link", "Only Avg Emb", first=["Only Max Emb", "Only Min Emb"]),
    _claim("Max pooling alone is on par", "§6", "alike", "link", "Only Max Emb"),
    _claim("The shortest paragraphs are linked best", "§6", "better", "link", "4-7", "8-11", first=["1-3"]),
]
MICROTEXT_CLAIMS = [
    _claim("Microtexts: the link score is reached", "Table 2", "no worse", "link", PAPER),
    _claim("Microtexts: it beats MP+p on links", "§6", "better", "link", "MP+p"),
    _best("Microtexts: the best on all 3 link metrics", published.TABLE_2, published.METRICS[-3:]),
]
BEATS_PUBLISHED_ILP = _claim("The model beats the ILP's printed link score", "", "better", "link", f"{PAPER} {ILP}")


def findings(study: Potash, draws: int) -> list[Finding]:
    """The paper's claims: on its own splits over seeds or repetitions, and by cross-validation over the documents."""
    repetitions = _microtext_counts(study, list(published.TABLE_2))
    microtexts = {
        REPLICATES: Evidence.over_seeds(repetitions, f1_scores, PUBLISHED_MICROTEXTS),
        GENERAL: Evidence.over_documents(repetitions, f1_scores, PUBLISHED_MICROTEXTS, draws),
    }
    essays = _essay_evidence(study, draws)
    return [
        *(Finding.of("Potash", claim, essays, PUBLISHED_ESSAYS, _shown_in(claim)) for claim in ESSAY_CLAIMS),
        *(Finding.of("Potash", each, microtexts, PUBLISHED_MICROTEXTS, _shown_in(each)) for each in MICROTEXT_CLAIMS),
    ]


def _essay_evidence(study: Potash, draws: int) -> dict[str, Evidence]:
    """Where each fold has one run, the seed's part in the cross-validation's error is taken from the official split."""
    named = (name for claim in ESSAY_CLAIMS for name in claim.systems if name != PAPER)
    variants = {name: {"system": JOINT} for name in published.TABLE_4} | ACTIVATIONS
    variants |= {name: controls.tuned(study, system) for name, system in TUNED.items()}
    rows = {name: variants.get(name, {"system": name}) for name in named}
    official = _repetitions(study.counts({name: study.essays(**each) for name, each in rows.items()}), 1)
    folds = _repetitions(study.fold_counts({name: study.essay_folds(**each) for name, each in rows.items()}), FOLDS)
    seeds, random = Evidence.over_seeds(official, f1_scores, PUBLISHED_ESSAYS), np.random.default_rng(0)
    documents = Evidence.over_documents(folds, f1_scores, PUBLISHED_ESSAYS, draws)
    one_seed = [name for name in rows if len(folds[name]) == 1]
    both = {name: with_seed_error(documents.scores[name], seeds.scores[name], FOLDS, random) for name in one_seed}
    return {REPLICATES: seeds, GENERAL: replace(documents, scores={**documents.scores, **both})}


def own_findings(study: Potash) -> list[Finding]:
    """Our own questions, each on the paper's split."""
    by_convention = {links: _microtext_counts(study, [JOINT, "MP+p"], links=links) for links in LINKS[1:]}
    essays = _repetitions(study.counts({JOINT: study.essays()}), 1)
    evidence = {REPLICATES: Evidence.over_seeds(essays, f1_scores, PUBLISHED_ESSAYS)}
    found = [Finding.of("Potash", BEATS_PUBLISHED_ILP, evidence, PUBLISHED_ESSAYS, ["potash2017/table1.md"])]
    for links, counts in by_convention.items():
        evidence = {REPLICATES: Evidence.over_seeds(counts, f1_scores, PUBLISHED_MICROTEXTS)}
        for claim in (replace(each, words=f"{each.words}, {links}", place="") for each in MICROTEXT_CLAIMS[:2]):
            found.append(Finding.of("Potash", claim, evidence, {}, ["beyond/microtext_conventions.md"]))
    return found


@carries_runs
def equal_systems(study: Potash, draws: int) -> pd.DataFrame:
    """How often the bootstrap finds a difference between two seeds of the same system, on the test essays."""
    counts = study.counts({name: study.essays(name) for name in PRESETS if name != "All features"})
    resampling, tallies = Resampling(counts[JOINT][0].index, draws), defaultdict[str, Counter](Counter)
    for tables in counts.values():
        seeds = [resampling.scores([[table]], f1_scores).filter(like="_macro") for table in tables]
        by_seed = pd.DataFrame([each.iloc[0] for each in seeds], range(len(seeds)))
        for two in combinations(range(len(seeds)), 2):
            sides, others = {"documents alone": [seeds[at] for at in two]}, by_seed.drop(list(two))
            if len(others) > 1:
                sides["with the seed"] = [with_seed_error(seeds[at], others, 1, resampling.random) for at in two]
            for (drawn, (first, second)), metric in product(sides.items(), by_seed):
                _, low, high = percentile_interval(first[metric].to_numpy() - second[metric].to_numpy())
                tallies[f"{HEADINGS[metric]}, {drawn}"].update(comparisons=1, significant=int(low > 0 or high < 0))
    return cells({row: once(tallies[row]) for row in sorted(tallies)})


def _shown_in(claim: Claim) -> list[str]:
    """The tables that have a claim's scores: on the paper's split, and cross-validated."""
    system = claim.systems[-1]
    if claim in MICROTEXT_CLAIMS:
        return ["potash2017/table2.md"] * 2
    if system in TUNED | ACTIVATIONS:
        return ["beyond/potash_controls.md"] * 2
    if system in published.TABLE_4:
        return ["potash2017/table4.md", "beyond/scorecard.runs"]  # no table has the cross-validated scores by length
    return [f"potash2017/table{3 if system in published.TABLE_3 else 1}.md", "beyond/potash_folds.md"]


def _microtext_counts(study: Potash, systems: Sequence[str], **changes: str) -> dict[str, Replicates]:
    if len(study.microtexts()) % FOLDS:  # a part of a repetition would count as if it tested all the texts
        raise InputError(f"folds={study.folds}, but an interval needs whole repetitions: choose a multiple of {FOLDS}")
    return _repetitions(study.counts({name: study.microtexts(name, **changes) for name in systems}), FOLDS)


def _repetitions(counts: Mapping[str, Sequence[pd.DataFrame]], folds: int) -> dict[str, Replicates]:
    """Make every `folds` tables of a row one repetition."""
    return {name: [tables[at : at + folds] for at in range(0, len(tables), folds)] for name, tables in counts.items()}
