"""What the development documents choose once the weights are final: two thresholds, and the calibration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from argmine.document import Document
from argmine_tool.parser.api import Parser
from argmine_tool.parser.calibration import fit_curves

# Where most components are roots, the likeliest graph has fewer links than the one with the best F1.
_LINK_BIASES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
_FEWEST_RELATIONS = 50  # from which the link bias is chosen
FEWEST_TEXTS = 10  # with an argument, and without one, from which a gate is learned or its threshold chosen
_PLAIN_WEIGHT = 2  # the cost of finding an argument in a text that has none, where missing one costs 1


def tune(parser: Parser, development: Sequence[Document]) -> None:
    """Set an uncalibrated parser's thresholds and calibration. Each is left as it is if the documents are too few."""
    if parser.network.heads.gate:
        plain, argued = _gate_odds(parser, development)
        if min(len(plain), len(argued)) >= FEWEST_TEXTS:
            parser.description = replace(parser.description, gate_threshold=gate_threshold(plain, argued))
    if sum(len(document.relations) for document in development) >= _FEWEST_RELATIONS:
        edge_f1 = parser.edge_f1_by_bias(development, _LINK_BIASES)
        parser.description = replace(parser.description, link_bias=max(edge_f1, key=edge_f1.__getitem__))
    # A parser with a gate was trained on everyday texts, which need another calibration than essays.
    curves = fit_curves(*parser.compare(development), essays_apart=bool(parser.network.heads.gate))
    parser.description = replace(parser.description, calibration=curves)


def gate_threshold(plain: Sequence[float], argued: Sequence[float]) -> float:
    """Choose the log odds under which a text is left empty, from those of texts without and with an argument.

    It is the decision boundary of a logistic regression. The borderline texts decide it, so adding many essays that
    clearly argue hardly moves it, as it would move a quantile.
    """
    odds, argues = np.array([*plain, *argued])[:, None], [False] * len(plain) + [True] * len(argued)
    line = LogisticRegression(class_weight={False: _PLAIN_WEIGHT, True: 1}).fit(odds, argues)
    slope, intercept = line.coef_.item(), line.intercept_.item()
    return round(-intercept / slope, 2) if slope > 0 else 0.0


@torch.no_grad()
def _gate_odds(parser: Parser, documents: Sequence[Document]) -> tuple[list[float], list[float]]:
    odds: tuple[list[float], list[float]] = [], []
    for document, tokens, states in parser.network.encoder.encode_documents(documents):
        if parser.network.heads.gate and len(tokens):
            odds[bool(document.explicit)].append(parser.network.heads.gate(states).item())
    return odds
