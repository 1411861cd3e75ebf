"""What the benchmarks work on: the real corpora where they are present, else generated input of like shape."""

import re
from collections.abc import Iterable

import numpy as np

from argmine import corpora
from argmine.errors import UnavailableError
from argmine.text import Passage, passages, sentences

Tokens = tuple[tuple, ...]
TAGS = 45


def generated_sentences(count: int, seed: int = 0) -> list[Tokens]:
    """Make sentences of about 27 tokens, whose words and tags are as unevenly frequent as in English."""
    random = np.random.default_rng(seed)
    lengths = np.clip(random.gamma(2.6, 10.3, count), 4, 130).astype(int)
    words = (20_000 ** random.random(lengths.sum())).astype(int)
    tags = (TAGS ** random.random(20_000)).astype(int).tolist()
    lexicon = [(word, word // 2, tag) for word, tag in enumerate(tags)]
    return [tuple(map(lexicon.__getitem__, part.tolist())) for part in np.split(words, np.cumsum(lengths)[:-1])]


def distinct_sentences(count: int, real: bool) -> tuple[list[Tokens], str]:
    """Return sentences that differ even in their tags alone, and a description of where they are from."""
    found: dict[tuple, Tokens] = {}
    used = []
    try:
        for name in filter(corpora.is_present, corpora.CORPORA if real else ()):
            used.append(name)
            found |= {tuple(token[2] for token in each.tokens): each.tokens for each in sentences(corpora.load(name))}
            if len(found) >= count:
                return list(found.values())[:count], f"{count:,} distinct sentences of {' and '.join(used)}"
    except UnavailableError:  # no spaCy model
        pass
    found = {tuple(token[2] for token in each): each for each in generated_sentences(2 * count)}
    return list(found.values())[:count], f"{count:,} distinct generated sentences"


def training_passages(count: int, real: bool) -> tuple[list[Passage], str]:
    """Return passages for the pointer model, and a description of where they are from."""
    if real and corpora.is_present("essays"):
        training = set(corpora.split("essays", "official")[0])
        try:
            found = passages(each for each in corpora.load("essays") if each.id in training)[:count]
            return found, f"{len(found):,} paragraphs of the essays"
        except UnavailableError:
            pass
    random = np.random.default_rng(0)

    def passage(size: int) -> Passage:
        words = tuple(tuple(map(str, (5000 ** random.random(19)).astype(int))) for _ in range(size))
        pooled, structure = random.normal(0, 0.3, (size, 3, 300)), random.integers(0, 2, (size, 4))
        types = tuple(random.choice(["MajorClaim", "Claim", "Premise"], size))
        heads = tuple(random.integers(0, size, size))
        return Passage(
            "", tuple(map(str, range(size))), words, pooled.astype("f4"), structure.astype("f4"), types, heads
        )

    return [passage(size) for size in np.minimum(1 + random.negative_binomial(3, 0.55, count), 11)], (
        f"{count:,} generated paragraphs"
    )


def split_sentences(texts: Iterable[str]) -> list[str]:
    """Cut texts into one-sentence texts, at line ends and after a full stop, ? or !."""
    return [sentence for text in texts for sentence in re.split(r"(?<=[.!?])\s+|\s*\n\s*", text.strip())]


def essay_texts(count: int, real: bool) -> tuple[list[str], str]:
    """Return texts as long as essays, and a description of where they are from."""
    if real and corpora.is_present("essays"):
        return [document.text for document in corpora.load("essays")[:count]], f"{count:,} of the essays"
    texts, random = [document.text for document in corpora.load("sample")], np.random.default_rng(0)
    # Six of the sample's texts are as long as an essay.
    joined = ["\n".join(texts[index] for index in random.permutation(len(texts))[:6]) for _ in range(count)]
    return joined, f"{count:,} essays joined from the sample"
