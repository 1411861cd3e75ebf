"""One run of a user's estimator: fit a copy on the training part, and count what it gets right in the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone

from argmine.corpora.splitting import Split
from argmine.errors import InputError
from argmine.pointer import JointPointer
from argmine.text import Passage
from argmine.text.sentences import LABELS
from argmine_papers.potash.training import POINTER, count, divided
from argmine_papers.rooney.methods import Sentences, cross_validate, fitting
from argmine_papers.runs.run import Run, Tables

# The targets that a component at `place` in a passage of `length` gets without a look at its words.
TRIVIAL_RULES = {
    "predicts no link": lambda place, length: place,
    "links to the first component": lambda place, length: 0,
    "links to the last component": lambda place, length: length - 1,
    "links to the previous component": lambda place, length: max(place - 1, 0),
    "links to the next component": lambda place, length: min(place + 1, length - 1),
}


def on_passages(estimator: Any, run: Run, data: list[Passage], split: Split) -> Tables:
    """Count an estimator's types and links, and how many components each trivial rule describes."""
    (training, test), model = divided(data, split), _seeded(estimator, run.seed)
    tables, learns_types = {}, True
    if isinstance(model, JointPointer):
        model.fit(training, checkpoint=run.checkpoint.with_suffix(".safetensors"), progress=False)
        tables["curve"] = pd.DataFrame(model.curve_, range(1, len(model.curve_) + 1)).round(4)
        tables["training"] = pd.DataFrame([{"epoch": model.epoch_, "on": model.device_}])
        learns_types = model.settings.alpha < 1
    else:
        model.fit(training)
    predictions = _checked(test, model.predict(list(map(_without_gold, test))))
    learns_types &= all(getattr(each, "types", None) is not None for each in predictions)
    return {"test": count(test, predictions, learns_types), "rules": _rules_followed(predictions), **tables}


def on_sentences(estimator: Any, run: Run, data: Sentences, _split: None) -> Tables:
    """Cross-validate an estimator on the kernel's folds."""

    def classify(training: Any, test: Any) -> Any:
        labels = list(fitting(_seeded(estimator, run.seed), data)(training, test))
        if len(labels) != len(test) or not set(labels) <= set(LABELS):
            raise InputError(f"predict must give one of {', '.join(LABELS)} for each sentence")
        return labels

    return cross_validate(run, data, classify)


def _seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which each `seed` or `random_state` is the run's."""
    copy, names = clone(estimator, safe=False), ("seed", "random_state")
    if hasattr(copy, "get_params"):
        return copy.set_params(**{key: seed for key in copy.get_params() if key.rpartition("__")[2] in names})
    for name in (each for each in names if hasattr(copy, each)):
        setattr(copy, name, seed)
    return copy


def _without_gold(passage: Passage) -> Passage:
    return replace(passage, types=("",) * len(passage), heads=tuple(range(len(passage))), labels=())


def _checked(test: Sequence[Passage], predicted: Any) -> list[Any]:
    predictions = list(predicted)
    if len(predictions) != len(test):
        raise InputError(f"predict gave {len(predictions):,} predictions for {len(test):,} passages")
    for passage, each in zip(test, predictions, strict=True):
        heads, types = getattr(each, "heads", ()), getattr(each, "types", None)
        if len(heads) != len(passage) or not all(head in range(len(passage)) for head in heads):
            raise InputError(
                f"a prediction needs `heads`: for each of the passage's {len(passage)} components, the index of its "
                f"target, or its own for a root. One has {heads!r:.60}"
            )
        if types is not None and (len(types) != len(passage) or not all(isinstance(kind, str) for kind in types)):
            raise InputError(f"`types` must name the type of each of {len(passage)} components, but is {types!r:.60}")
    return predictions


def _rules_followed(predictions: Sequence[Any]) -> pd.DataFrame:
    """A component that is alone in its passage has no choice, and is not counted."""
    followed: Counter[str] = Counter(components=0)
    for heads in (each.heads for each in predictions if len(each.heads) > 1):
        followed["components"] += len(heads)
        for rule, target in TRIVIAL_RULES.items():
            followed[rule] += sum(head == target(place, len(heads)) for place, head in enumerate(heads))
    return pd.DataFrame([followed])


def _pointer_row(run: Run, data: list[Passage], split: Split) -> Tables:
    return on_passages(JointPointer(**run.settings), run, data, split)


# The paper's network is described by its settings alone, so such rows can be shipped and verified like any other.
POINTER_ROW = replace(POINTER, name="pointer-row", compute=_pointer_row, title="pointer model in benchmark")
