"""Group English sentences by meaning: embeddings find candidates, and an entailment model decides.

Embeddings alone cannot decide, since a claim and its opposite are among the most similar sentences of all.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch

from argmine.errors import UnavailableError
from argmine_tool.parser.pretrained import fetch, quiet

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"

_CANDIDATES = 3  # the most similar groups that a sentence is checked against
_CONTRADICTION, _ENTAILMENT = 0.05, 0.5  # the probabilities from which these count
_BATCH = 16
_PADDING = {"padding": True, "truncation": True, "max_length": 256, "return_tensors": "pt"}

Pair = tuple[str, str]


class Models:
    """The two models. They remember their answers, so that running a notebook again is quick."""

    def __init__(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        name, revision = ENTAILMENT_MODEL
        self._encoder = fetch(*EMBEDDING_MODEL)
        try:
            with quiet():
                self._tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
                self._classifier = AutoModelForSequenceClassification.from_pretrained(
                    name, revision=revision, use_safetensors=True, dtype=torch.float32
                )
        except Exception as error:  # the hub's client lets the errors of its HTTP library through
            raise UnavailableError(f"{name} could not be loaded") from error
        self._labels: dict[Pair, str] = {}

    @torch.inference_mode()
    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each sentence."""
        sums = []
        for start in range(0, len(sentences), _BATCH):
            tokens = self._encoder.tokenizer(sentences[start : start + _BATCH], **_PADDING)
            sums.append((self._encoder.model(**tokens)[0] * tokens["attention_mask"][..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(sums)).numpy()

    @torch.inference_mode()
    def infer(self, pairs: Sequence[Pair]) -> list[str]:
        """Label each premise and hypothesis as ``contradiction``, ``entailment`` or ``neutral``."""
        new = sorted(set(pairs) - self._labels.keys(), key=lambda pair: (len(pair[0] + pair[1]), pair))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            probabilities = self._classifier(**self._tokenizer(batch, **_PADDING)).logits.softmax(1)
            for pair, (contradicts, entails, _) in zip(batch, probabilities, strict=True):
                label = "entailment" if entails > _ENTAILMENT else "neutral"
                self._labels[pair] = "contradiction" if contradicts > _CONTRADICTION else label
        return [self._labels[pair] for pair in pairs]


load_models = cache(Models)


def paraphrases(
    sentences: list[str], similarity: float, models: Models, advance: Callable[[int], object]
) -> list[list[str]]:
    """Group distinct sentences, each group under its first one, its head. Earlier sentences are preferred as heads.

    A sentence joins a head whose cosine with it is at least `similarity`, if one entails the other and neither
    contradicts the other. `advance` is told how many more sentences have been placed.
    """
    vectors = dict(zip(sentences, models.embed(sentences), strict=True))

    def nearest(sentence: str, others: list[str], count: int) -> list[str]:
        cosines = np.array([vectors[sentence] @ vectors[other] for other in others])
        return [others[place] for place in np.argsort(-cosines)[:count] if cosines[place] >= similarity]

    groups: dict[str, list[str]] = {}
    refused: dict[str, list[str]] = defaultdict(list)
    waiting = list(sentences)
    while batch := waiting[:_BATCH]:
        candidates: dict[str, str] = {}
        for sentence in batch:
            heads = [head for head in nearest(sentence, list(groups), _CANDIDATES) if head not in refused[sentence]]
            if heads and len(refused[sentence]) < 2 * _CANDIDATES:  # nearer heads may appear while it waits
                candidates[sentence] = heads[0]
            elif not nearest(sentence, list(candidates), 1):  # or else it waits, as one of those may become its head
                groups[sentence] = [sentence]
                waiting.remove(sentence)
        pairs = list(candidates.items())
        for (sentence, head), agrees in zip(pairs, _agree(pairs, models), strict=True):
            if agrees:
                groups[head].append(sentence)
                waiting.remove(sentence)
            else:
                refused[sentence].append(head)
        advance(len(set(batch).difference(waiting[:_BATCH])))

    # "Raise the limit" and "Lower the limit" both entail "Change the limit", so members are checked against each other.
    neighbours = [
        (member, neighbour)
        for group in groups.values()
        for place, member in enumerate(group)
        for neighbour in nearest(member, group[1:place], 1)
    ]
    expelled: list[str] = []
    for (member, neighbour), label in zip(neighbours, models.infer(neighbours), strict=True):
        if neighbour in expelled or (label == "contradiction" and models.infer([(neighbour, member)]) == [label]):
            expelled.append(member)
    kept = [[member for member in group if member not in expelled] for group in groups.values()]
    return kept + (paraphrases(expelled, similarity, models, lambda count: None) if expelled else [])


def _agree(pairs: list[Pair], models: Models) -> list[bool]:
    forward = dict(zip(pairs, models.infer(pairs), strict=True))
    possible = [pair for pair in pairs if forward[pair] != "contradiction"]
    backward = dict(zip(possible, models.infer([(second, first) for first, second in possible]), strict=True))
    labels = ({forward[pair], backward.get(pair)} for pair in pairs)
    return ["entailment" in each and "contradiction" not in each for each in labels]
