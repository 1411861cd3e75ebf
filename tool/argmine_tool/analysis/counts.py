"""Arguments as tables: the role of each component, and the counts of each document."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from argmine.document import STATUS, Document
from argmine.errors import notify
from argmine_tool.analysis.argument import Argument, Rules
from argmine_tool.frames import states, with_distinct_ids

_ROLES = {
    "document": "string",
    "id": "string",
    "type": "string",
    "text": "string",
    "depth": "Int64",
    "side": "string",
    "claim": "bool",
    "supported": "boolean",
    "counter-argument": "bool",
    "answer": "string",
}
MEASURES = {
    "argues": "boolean",
    "components": "Int64",
    "depth": "Int64",
    "claims": "Int64",
    "unsupported claims": "Int64",
    "counter-arguments": "Int64",
    "answered": "Int64",
    "raises a counter-argument": "boolean",
    "answers every one": "boolean",
}


def roles(documents: Sequence[Document], rules: Rules | None = None) -> pd.DataFrame:
    """Tabulate what each component does in its argument.

    Returns
    -------
    DataFrame
        By `document` and `id`: the `type`, `text` and `depth`; the `side`, which is ``writer`` or ``opponent``; whether
        it is a `claim`, and if so whether it is `supported`; whether it is a `counter-argument`, and if so the text of
        its `answer`. Where a document has a label of unknown meaning, all after `depth` is empty or false.
    """
    rows = []
    for document in with_distinct_ids(list(documents)):
        argument = Argument(document, rules or Rules())
        depths, claims, counter = argument.depths(), argument.distinct_claims(), argument.counter_arguments()
        texts = {each.id: each.text for each in document.components}
        for each in argument.document.components:
            side = "opponent" if each.id in argument.opposing else "writer"
            answer = " / ".join(texts[name] for name in counter.get(each.id, ())) or None
            role = [side, each.id in claims, claims.get(each.id), each.id in counter, answer]
            if argument.unknown_labels:
                role = [None, False, None, False, None]
            rows.append([document.id, each.id, each.type, each.text, depths.get(each.id), *role])
    return pd.DataFrame(rows, columns=list(_ROLES)).astype(_ROLES).set_index(["document", "id"])


def count(documents: Sequence[Document], rules: Rules | None = None) -> pd.DataFrame:
    """Count the parts of each document's argument.

    Returns
    -------
    DataFrame
        By `document`: its `state`, its metadata as in `argmine.to_frames`, and the `MEASURES`. Where it has a label of
        unknown meaning, the counts that depend on sides are missing, and a `Notice` warning names the label.

    Examples
    --------
    >>> from argmine.corpora.bundled import marked_up
    >>> note = marked_up("note", "[C Go]. [P-1 It rains], but [P-2 we have coats].")
    >>> count([note])[["unsupported claims", "counter-arguments", "answered"]].to_dict("list")
    {'unsupported claims': [1], 'counter-arguments': [1], 'answered': [1]}
    """
    documents = with_distinct_ids(list(documents))
    arguments = [Argument(document, rules or Rules()) for document in documents]
    if unknown := Counter(label for each in arguments for label in sorted(each.unknown_labels)):
        notify(
            f"Claims and counter-arguments are not counted in {sum(bool(each.unknown_labels) for each in arguments):,} "
            f"document(s), which have labels of unknown meaning: {', '.join(map(repr, unknown))}. "
            "Say in `labels` whether each means support, attack or omit"
        )
    index = pd.Index([each.id for each in documents], name="document")
    about = [
        {"state": state} | {f"metadata.{key}": value for key, value in each.metadata.items() if key != STATUS}
        for each, state in zip(documents, states(documents), strict=True)
    ]
    measures = pd.DataFrame(map(_measures, arguments), index, list(MEASURES)).astype(MEASURES)
    return pd.DataFrame(about, index, dtype="string").join(measures)


def _measures(argument: Argument) -> dict[str, Any]:
    components = argument.document.components
    sizes = {
        "argues": bool(components),
        "components": len(components),
        "depth": max(argument.depths().values(), default=0),
    }
    if argument.unknown_labels:
        return sizes
    supported, answers = argument.distinct_claims().values(), argument.counter_arguments().values()
    return sizes | {
        "claims": len(supported),
        "unsupported claims": len(supported) - sum(supported),
        "counter-arguments": len(answers),
        "answered": sum(map(bool, answers)),
        "raises a counter-argument": bool(answers),
        "answers every one": all(answers) if answers else None,
    }
