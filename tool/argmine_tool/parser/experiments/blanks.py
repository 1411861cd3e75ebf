"""CDCP scored by its files' own offsets, as the code of Kawarada et al. 2024 does by default.

About one proposition in sixteen ends with a blank there. No predicted span does, so those always count as missed.
"""

import json
from dataclasses import replace

from argmine.corpora import cache
from argmine.document import Component, Document
from argmine.metrics.f1 import Tally, tally


def with_final_blanks(documents: list[Document]) -> list[Document]:
    """Give the components of CDCP's test comments the blanks that end them in the corpus's files."""
    files = cache.members("cdcp")

    def restored(document: Document) -> Document:
        offsets = json.loads(files[f"test/{document.id}.ann.json"].bytes())["prop_offsets"]
        ends = {len(document.text[:end].rstrip()): end for _, end in offsets}

        def widened(part: Component) -> Component:
            return replace(part, text=document.text[part.start : ends[part.end]], spans=((part.start, ends[part.end]),))

        return replace(document, components=tuple(map(widened, document.components)))

    return list(map(restored, documents))


def counts(gold: Document, predicted: Document) -> Tally:
    """Count the components and the edges whose offsets and labels are equal."""

    def items(document: Document) -> dict[str, set]:
        spans = {each.id: each.spans for each in document.components}
        return {
            "component": {(each.spans, each.type) for each in document.components},
            "edge": {(spans[each.source], spans[each.target], each.type) for each in document.relations},
        }

    counted = Tally()
    for (metric, wanted), given in zip(items(gold).items(), items(predicted).values(), strict=True):
        counted.update(tally(metric, len(wanted & given), len(given), len(wanted)))
    return counted
