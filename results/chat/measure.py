"""The scores of language models in docs/language-models.md, which gives the commands.

measure.py sample CORPUS FILE [N]           write the documents that are scored, or the first N
measure.py count SYSTEM CORPUS PARSES [N]   append the links of a system's parses to counts.csv
measure.py table                            print the manual's table
"""

import random
import sys
from pathlib import Path

import pandas as pd

import argmine
from argmine import Document
from argmine.metrics.f1 import f1_scores
from argmine_papers.bootstrap import Resampling, estimate
from argmine_papers.lab.tables import number
from argmine_tool.evaluation.scores import counts_by_document, paired

COUNTS = Path(__file__).with_name("counts.csv")
SIZE = 40
LINKS = ["edge_50 tp", "edge_50 fp", "edge_50 fn"]


def sample(corpus: str) -> list[Document]:
    """The texts that are scored, in a random order: all microtexts, or a sample of another corpus."""
    documents = argmine.corpora.load(corpus)
    return random.Random(0).sample(documents, len(documents) if corpus == "microtexts" else SIZE)


def count(system: str, corpus: str, path: str, first: int | None) -> None:
    """Count the right, wrong and missed links in each text. One that got no parse has missed them all."""
    gold, parses = sample(corpus)[:first], {each.id: each for each in argmine.read(path)}
    pair = paired(gold, [parses.get(each.id, Document(each.id, each.text)) for each in gold], unlabelled=True)
    rows = counts_by_document(*pair, unlabelled=True)[LINKS].rename_axis("document").reset_index()
    rows = rows.assign(system=system, corpus=corpus, parsed=rows.document.isin(parses))
    rows[["system", "corpus", "document", "parsed", *LINKS]].to_csv(
        COUNTS, mode="a", header=not COUNTS.exists(), index=False
    )


def table() -> str:
    """Each system's link F1 and then its difference from `general`, with 95% intervals from resampling the texts."""
    counts = pd.read_csv(COUNTS, dtype={"document": str}).set_index("document")
    scores: dict[str, dict[str, str]] = {}
    gaps: dict[str, dict[str, str]] = {}
    for corpus, rows in counts.groupby("corpus", sort=False):
        # Systems that parsed the same texts get the same draws, so their differences are paired.
        draws = {
            name: Resampling(own.index).scores([[own[LINKS]]], f1_scores)
            for name, own in rows.groupby("system", sort=False)
        }
        for system, own in draws.items():
            scores.setdefault(system, {})[corpus] = _with_interval(own, sign=False)
            if system.startswith("Large"):
                gaps.setdefault(f"{system}, minus `general`", {})[corpus] = _with_interval(
                    own - draws["`general`"], sign=True
                )
    corpora = list(counts.corpus.unique())
    lines = [["", *(f"`{each}`" for each in corpora)], [":--"] * (1 + len(corpora))]
    lines += [[name, *(cells.get(each, "") for each in corpora)] for name, cells in (scores | gaps).items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _with_interval(draws: pd.DataFrame, sign: bool) -> str:
    value, low, high = (each["edge_50"] for each in estimate(draws))
    return f"{number(value, sign=sign)} ({number(low, decimals=2, sign=sign)} to {number(high, decimals=2, sign=sign)})"


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["sample", corpus, file, *first]:
            argmine.write(sample(corpus)[: int(*first) or None], file)
        case ["count", system, corpus, path, *first]:
            count(system, corpus, path, int(*first) or None)
        case ["table"]:
            print(table())
        case _:
            sys.exit(__doc__)
