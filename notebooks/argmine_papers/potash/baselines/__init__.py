"""The systems that the pointer model is compared with: the paper's five, re-implemented, and three that read no word.

To add one, write a function like `heuristics` and enter it in `names` and `predict`. docs/methods.md has the steps.
"""

from collections import Counter
from collections.abc import Sequence

from argmine_papers.potash.baselines import peldszus, stab
from argmine_papers.potash.baselines.features import Case
from argmine_papers.potash.baselines.prediction import Prediction


def names(single_trees: bool) -> list[str]:
    """The baselines that `predict` gives."""
    always = ["Majority", "Link to first", "Link to previous", "Base Classifier", "ILP Joint Model"]
    return [*always, "Simple", "Best EG", "MP+p"] if single_trees else always


def predict(training: Sequence[Case], test: Sequence[Case], single_trees: bool) -> dict[str, list[Prediction]]:
    """Each baseline's predictions for the test cases, by its name. `single_trees` says that each text is one tree."""
    predictions = heuristics(training, test) | stab.predict(training, test)
    if single_trees:
        predictions |= peldszus.predict(training, test)
    return predictions


def heuristics(training: Sequence[Case], test: Sequence[Case]) -> dict[str, list[Prediction]]:
    """The commonest type with no links, and two rules that link by position alone."""
    ((commonest, _),) = Counter(label for case in training for label in case.types).most_common(1)
    return {
        "Majority": [Prediction([commonest] * len(case), set()) for case in test],
        "Link to first": [Prediction(None, {(node, 0) for node in range(1, len(case))}) for case in test],
        "Link to previous": [Prediction(None, {(node, node - 1) for node in range(1, len(case))}) for case in test],
    }
