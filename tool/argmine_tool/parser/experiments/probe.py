"""The probe of the parser's records: a tiny trial that shows whether training, parsing and scoring are as they were."""

import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd

from argmine import corpora
from argmine.document import Document
from argmine_papers.runs.run import Method, Tables
from argmine_tool.evaluation.matching import Comparison, count_table
from argmine_tool.parser.experiments import mixture
from argmine_tool.parser.settings import TINY, Settings


def probe(_: Method) -> Tables:
    """Only continuous values come from the trained parsers, because their close decisions differ between processors."""
    texts = corpora.load("sample")[:4]
    mixed = list(mixture.varied(list(map(mixture.in_essay_labels, texts)), 1, Random(0)))
    plain = Document("plain", "The library opens at nine.")
    trainings = {"essays": _trained(texts), "mixture": _trained(mixed), "gate": _trained([*texts, plain], gate=0.8)}
    guesses = (each.without([each.components[1].id]) for each in texts)
    return {"trainings": pd.DataFrame(trainings).T, "scorer": count_table(map(Comparison, texts, guesses))}


def _trained(texts: list[Document], **settings: Any) -> dict[str, float]:
    from argmine_tool.parser.train import fit

    chosen = replace(Settings(**TINY | settings), epochs=2, masking=0.1, adapter_rate=0.002, head_rate=0.002)
    with tempfile.TemporaryDirectory() as folder:
        parser = fit(texts, [], chosen, Path(folder), device="cpu", precision="float32")
    losses = {f"loss {epoch}": each["loss"] for epoch, each in enumerate(parser.description.training["curve"], 1)}
    parsed = [part for each in parser.parse_all(texts, given_components=True) for part in each.components]
    return losses | {"mean confidence": sum(each.confidence or 0 for each in parsed) / len(parsed)}
