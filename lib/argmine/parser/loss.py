"""The joint loss: spans, types, links, link labels and attributes, all from one pass of the encoder."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from argmine.parser.examples import Example
from argmine.parser.heads import Heads
from argmine.parser.scheme import ABSENT, Scheme

_SPAN_SHARE = 0.5


class Loss:
    def __init__(self, scheme: Scheme, examples: Sequence[Example], rare_labels: float) -> None:
        self.scheme = scheme
        components = [component for each in examples for component in each.components]
        self.link_weights = _weights((link for each in examples for link in each.links if link), rare_labels)
        self.value_weights = {
            name: _weights(
                (each.attributes.get(name, ABSENT) for each in components if len(by_type[each.type]) > 1), rare_labels
            )
            for name, by_type in scheme.attributes.items()
        }

    def __call__(self, heads: Heads, states: Tensor, gold: Example) -> Tensor:
        """The sum over one text's components."""
        total = _SPAN_SHARE * heads.segment(states, gold.tokens).loss(gold.spans).to(states)
        if not gold.components:
            return total
        scheme, scores = self.scheme, heads(states, gold.tokens, gold.spans)
        everyone = np.arange(len(gold.components))
        types = [scheme.types.index(component.type) for component in gold.components]
        columns = gold.heads - everyone + scheme.reach
        total = total - scores.types[everyone, types].sum() - scores.heads[everyone, columns].sum()

        def weighted(log_probabilities: Tensor, weights: list[float]) -> Tensor:
            return log_probabilities @ states.new_tensor(weights)

        linked = {index: link for index, link in enumerate(gold.links) if link}
        labels = scores.links[list(linked), columns[list(linked)], [*map(scheme.links.index, linked.values())]]
        total = total - weighted(labels, [self.link_weights[link] for link in linked.values()])
        for name, values in zip(scheme.attributes, scores.attributes, strict=True):
            # Among the values that the type takes, so that the head does not learn the type a second time.
            allowed = torch.from_numpy(scheme.takes(name)[types]).to(states.device)
            truth = [component.attributes.get(name, ABSENT) for component in gold.components]
            given_type = values.masked_fill(~allowed, -torch.inf).log_softmax(1)
            right = given_type[everyone, [*map(scheme.values(name).index, truth)]]
            total = total - weighted(right, [self.value_weights[name].get(value, 0.0) for value in truth])
        return total


def _weights(labels: Iterable[Hashable], power: float) -> dict[Hashable, float]:
    """Higher for rarer labels, and 1 on average."""
    counts = Counter(labels)
    mass = sum(count ** (1 - power) for count in counts.values())
    return {label: count**-power * counts.total() / mass for label, count in counts.items()}
