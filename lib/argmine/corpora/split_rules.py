"""The rules that divide a corpus into named parts. An entry of the catalogue names one as its ``split_rule``.

data/microtext-folds.csv is from Peldszus and Stede 2015; data/essays-dev-ids.txt is from Eger, Daxenberger and
Gurevych 2017. The official splits come with the downloads. The essays' five folds and CDCP's development comments are
ours.
"""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from argmine._support.files import File, stem_of
from argmine.corpora.bundled import DATA

FOLDS = 5
REPETITIONS = 10
# The essays of each group share a tenth or more of their five-word phrases; no other two share more than 6%.
REPEATED_ESSAYS = (
    ("essay129", "essay141", "essay143", "essay145"),
    ("essay171", "essay210", "essay400"),
    ("essay162", "essay197"),
    ("essay209", "essay377"),
    ("essay255", "essay263"),
)

Files = Mapping[str, File]
Parts = dict[str, set[str]]


class Rule(NamedTuple):
    """A way to divide a corpus.

    Attributes
    ----------
    names : str
        The names of the parts, as messages list them.
    divide : callable
        ``divide(corpus, ids, files)`` returns the ids of the documents in each part.
    """

    names: str
    divide: Callable[[str, list[str], Files], Parts]


def _folders(_corpus: str, _ids: list[str], files: Files) -> Parts:
    """Each folder is a part. Without a folder ``dev``, a tenth of ``train`` becomes it."""
    parts = defaultdict(set)
    for file in files.values():
        parts[file.path.parent.name].add(stem_of(file.path))
    if "dev" not in parts:
        parts["dev"] = set(_shuffled(parts["train"])[: len(parts["train"]) // 10])
        parts["train"] -= parts["dev"]
    return dict(parts)


def _abstrct(corpus: str, ids: list[str], files: Files) -> Parts:
    parts = _folders(corpus, ids, files)
    return parts | {"test": parts["neoplasm_test"]}


def _essays(_corpus: str, ids: list[str], files: Files) -> Parts:
    rows = csv.reader(files["train-test-split.csv"].text().splitlines(), delimiter=";")
    test = {essay for essay, part in rows if part == "TEST"}
    development = set((DATA / "essays-dev-ids.txt").read_text().split())
    folds = {f"fold-{number}": fold for number, fold in enumerate(_essay_folds(ids))}
    inner = {name.replace("fold", "inner"): fold - test for name, fold in folds.items()}
    return {"train": set(ids) - test - development, "dev": development, "test": test} | folds | inner


def _essay_folds(ids: list[str]) -> list[set[str]]:
    """Shuffle the essays and deal each to the smallest fold, with essays that repeat one another as one."""
    repeated = {essay for group in REPEATED_ESSAYS for essay in group}
    groups = {group[0]: group for group in (*REPEATED_ESSAYS, *((essay,) for essay in ids if essay not in repeated))}
    folds: list[set[str]] = [set() for _ in range(FOLDS)]
    for first in _shuffled(groups):
        min(folds, key=len).update(groups[first])
    return folds


def _microtexts(_corpus: str, _ids: list[str], _files: Files) -> Parts:
    rows = list(csv.DictReader((DATA / "microtext-folds.csv").read_text().splitlines()))
    return _repeated_folds(lambda repeat, fold: {row["text"] for row in rows if int(row[f"repeat{repeat}"]) == fold})


def _sample(_corpus: str, ids: list[str], _files: Files) -> Parts:
    """Every fifth document, so that the sample can stand in for any corpus."""
    parts = _repeated_folds(lambda repeat, fold: set((ids[repeat:] + ids[:repeat])[fold::FOLDS]))
    test, development = parts["fold-0"], parts["fold-1"]
    return parts | {"train": set(ids) - test - development, "dev": development, "test": test}


def _repeated_folds(members: Callable[[int, int], set[str]]) -> Parts:
    """Number the folds of all repetitions. ``inner-N`` is the fold after ``fold-N`` in the same repetition."""
    parts = {}
    for number in range(FOLDS * REPETITIONS):
        repeat, fold = divmod(number, FOLDS)
        parts[f"fold-{number}"], parts[f"inner-{number}"] = members(repeat, fold), members(repeat, (fold + 1) % FOLDS)
    return parts


def _shuffled(ids: Iterable[str]) -> list[str]:
    """Sort by a hash, which is a shuffle that no new version of Python or NumPy can change."""
    return sorted(ids, key=lambda each: hashlib.sha256(f"0 {each}".encode()).digest())


RULES = {
    "none": Rule("", lambda *_: {}),
    "folders": Rule("train, dev, test", _folders),
    "abstrct": Rule("train, dev, test, neoplasm_test, glaucoma_test, mixed_test", _abstrct),
    "essays": Rule("train, dev, test, fold-N, inner-N", _essays),
    "microtexts": Rule("fold-N, inner-N", _microtexts),
    "sample": Rule("train, dev, test, fold-N, inner-N", _sample),
}
