"""The divisions of the corpora into training and held-out documents. `split_rules` says what the parts are."""

from functools import cache as cached
from pathlib import Path

from argmine.corpora import cache
from argmine.corpora.bundled import BUNDLED
from argmine.corpora.catalogue import find
from argmine.corpora.split_rules import FOLDS, RULES, Parts, Rule
from argmine.errors import InputError

__all__ = ["FOLDS", "Split", "part", "split"]

Split = tuple[list[str], list[str]]


def split(corpus: str, name: str) -> Split:
    """Divide a corpus into training and held-out documents.

    Parameters
    ----------
    corpus : str
        A name from `CORPORA`, or ``sample``, which has every split.
    name : str
        ``official``
            The test set of the essays, CDCP, AbstRCT or a model-labelled corpus is held out.
        ``dev``
            Their development documents are held out, and the test set is in neither part.
        ``fold-N``
            One fold is held out: of the microtexts' published ones, from 0 to 49, or of our five over all essays.
        ``inner-N``
            The microtexts' next fold of the same repetition is held out, and fold N is in neither part.
            Of the essays, fold N is held out, and the test set is in neither part.

    Returns
    -------
    training, held_out : list of str
        The documents' ids, in the corpus's order.

    Examples
    --------
    >>> [len(part) for part in split("sample", "fold-0")]
    [24, 6]
    """
    ids, parts = _divided(corpus)
    if name == "official" and "test" in parts:
        training, held_out = parts["train"] | parts["dev"], parts["test"]
    elif name == "dev" and name in parts:
        training, held_out = parts["train"], parts["dev"]
    elif name.startswith("fold-") and name in parts:
        training, held_out = set(ids) - parts[name], parts[name]
    elif name.startswith("inner-") and name in parts:
        unseen = parts["test" if corpus == "essays" else name.replace("inner", "fold")]
        training, held_out = set(ids) - parts[name] - unseen, parts[name]
    else:
        raise InputError(f"the {corpus} corpus has no split {name!r}; it has {_rule(corpus).names or 'none'}")
    return [each for each in ids if each in training], [each for each in ids if each in held_out]


def part(corpus: str, name: str) -> list[str]:
    """Return the ids that ``CORPUS:SPLIT`` names. `train`, `dev` and `test` share no document."""
    _, parts = _divided(corpus)
    return sorted(parts[name]) if name in parts else split(corpus, name)[1]


def _rule(corpus: str) -> Rule:
    if corpus in BUNDLED:
        return RULES["sample" if corpus == "sample" else "none"]
    return RULES[find(corpus).split_rule]


def _divided(corpus: str) -> tuple[list[str], Parts]:
    return _divided_once(corpus, _rule(corpus), None if corpus in BUNDLED else cache.fetch(corpus))


@cached
def _divided_once(corpus: str, rule: Rule, archive: Path | None) -> tuple[list[str], Parts]:
    ids = [document.id for document in cache.documents(corpus)]
    parts = rule.divide(corpus, ids, cache.members(corpus) if archive else {})
    official = [parts.get(name, set()) for name in ("train", "dev", "test")]
    if "test" in rule.names and (not all(official) or sum(map(len, official)) > len(set().union(*official))):
        raise InputError(f"the split_rule of {corpus} must give a train, a dev and a test part that share no document")
    return ids, parts
