"""The run that scores a stored parser on one test set. Counts are kept for each text, so that scores have intervals."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from argmine import corpora
from argmine.corpora import cache
from argmine.document import ATTACK, Document, polarity
from argmine.metrics.f1 import Tally, by_document, tally
from argmine_papers.runs.run import Method, Run, Tables
from argmine_tool.evaluation import diagnosis
from argmine_tool.evaluation.matching import Comparison, count_table
from argmine_tool.evaluation.scores import without_labels
from argmine_tool.parser.experiments.relabelling import relabelled
from argmine_tool.parser.settings import SHIPPED

DOUBTFUL = 0.3  # the confidence under which the views draw a link as doubtful


class TestSet(NamedTuple):
    """Some documents, and for each the ends of the components that end with a blank in the corpus's own files."""

    documents: list[Document]
    blank_ends: list[set[int]]


def run_of(parser: str, test: str) -> Run:
    """The run for a shipped parser's name or another's folder, and a test set as `corpora.load` names it."""
    # The description holds the digest of the weights, the thresholds and the calibration.
    description = json.dumps(json.loads((SHIPPED / parser / "parser.json").read_bytes()), sort_keys=True)
    settings = {"parser": parser, "description": hashlib.sha256(description.encode()).hexdigest()}
    return Run(METHOD, test.partition(":")[0], reading={"test": test}, settings=settings)


def _load(_: Sequence[Document], test: str) -> TestSet:
    documents = corpora.load(test)
    if test != "cdcp:test":
        return TestSet(documents, [set() for _ in documents])
    files, blank_ends = cache.members("cdcp"), []
    for each in documents:
        offsets = json.loads(files[f"test/{each.id}.ann.json"].bytes())["prop_offsets"]
        blank_ends.append({len(each.text[:end].rstrip()) for _, end in offsets if each.text[:end][-1].isspace()})
    return TestSet(documents, blank_ends)


def _score(run: Run, test: TestSet, _: None) -> Tables:
    from argmine_tool.parser.assembly import assemble
    from argmine_tool.parser.store import PARSERS

    parser = assemble(*PARSERS.load(Path(SHIPPED, run.settings["parser"])), device="auto", use_cache=True)
    ids, (raw, given) = [each.id for each in test.documents], parser.compare(test.documents)
    tables = {"half overlap": by_document(zip(ids, map(at_half_overlap, raw, given), strict=True))}
    if run.settings["parser"] == "cdcp":  # the only one without the essays' labels
        tables["with blanks"] = by_document(zip(ids, map(with_blanks, raw, test.blank_ends), strict=True))
    elif run.corpus in ("essays", "sample"):
        tables |= {"fates": diagnosis.fates(raw), "confusions": diagnosis.confusions(given)}
    else:
        raw, given = list(map(Comparison, relabelled(run.corpus, test.documents), (each.predicted for each in raw))), []
    tables["calibration"] = diagnosis.calibration(raw)
    tables["computed"] = pd.DataFrame([{"device": parser.network.device.type, "scored_in": parser.precision}])
    return {"test": count_table(raw, given), **tables}


def at_half_overlap(raw: Comparison, given: Comparison) -> Tally:
    """Count what is right in one text's parses where boundaries matter little: from raw text, and with given spans."""
    counted = Tally()
    for name, pair, view, metric in (
        ("links", raw, without_labels, "edge_50"),
        ("claims", raw, _root_claims, "span_50"),
        ("attacks", raw, _attacks, "edge_50"),
        ("given", given, without_labels, "edge_50"),
    ):
        found = Comparison(view(pair.gold), view(pair.predicted)).counts()
        counted.update({f"{name} {kind}": found[f"{metric} {kind}"] for kind in ("tp", "fp", "fn")})
    argues, is_empty = bool(raw.gold.components), not raw.predicted.components
    counted.update(plain=not argues, rightly_empty=is_empty and not argues)
    counted.update(argues=argues, wrongly_empty=is_empty and argues)
    links = Comparison(without_labels(raw.gold), without_labels(raw.predicted))
    right = links.right(at_half=True)
    counted.update(doubtful=0, doubtful_right=0, firm=0, firm_right=0)
    for link in links.predicted.relations:
        kind = "doubtful" if link.confidence is not None and link.confidence < DOUBTFUL else "firm"
        counted.update({kind: 1, f"{kind}_right": link.id in right})
    return counted


def _root_claims(document: Document) -> Document:
    sources = document.parents()
    return document.without(each.id for each in document.components if each.id in sources or each.type == "Premise")


def _attacks(document: Document) -> Document:
    return document.without(each.id for each in document.relations if polarity(each.type) != ATTACK)


def with_blanks(pair: Comparison, blank_ends: set[int]) -> Tally:
    """Count by the offsets in CDCP's files, as the code of Kawarada et al. 2024 does by default.

    About one proposition in sixteen ends with a blank there. No predicted span does, so those always count as missed.
    """

    def items(document: Document, widened: set[int]) -> dict[str, set]:
        spans = {each.id: (each.start, each.end + (each.end in widened)) for each in document.components}
        return {
            "component": {(spans[each.id], each.type) for each in document.components},
            "edge": {(spans[each.source], spans[each.target], each.type) for each in document.relations},
        }

    counted, gold, predicted = Tally(), items(pair.gold, blank_ends), items(pair.predicted, set())
    for metric, wanted in gold.items():
        counted.update(tally(metric, len(wanted & predicted[metric]), len(predicted[metric]), len(wanted)))
    return counted


# On another processor the encoder is rounded differently, which changes a few components in a hundred.
METHOD = Method("shipped-parser", _score, _load, title="scoring of the shipped parsers", tolerance=0.05)
