"""The corpora: where they come from, how they are verified and kept, and their published splits."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from argmine.corpora import cache, splitting
from argmine.corpora.bundled import BUNDLED
from argmine.corpora.cache import add, digest, fetch, is_present
from argmine.corpora.catalogue import CORPORA, Corpus, find
from argmine.corpora.splitting import split
from argmine.document import Document

__all__ = ["BUNDLED", "CORPORA", "Corpus", "add", "digest", "fetch", "find", "is_present", "load", "named", "split"]


def load(name: str) -> list[Document]:
    """Load a corpus or a part of it. It is downloaded when it is first needed.

    Parameters
    ----------
    name : str
        A name from `CORPORA`, or from `BUNDLED` for texts that a model wrote. A split may follow, or several, as in
        ``"cdcp:test"`` and ``"cdcp:train+dev"``.

    Returns
    -------
    list of Document
        In order of id.

    Examples
    --------
    >>> [document.id for document in load("sample")[:2]]
    ['sample01', 'sample02']
    >>> [len(load(f"sample:{split}")) for split in ("train", "dev", "test", "train+dev")]
    [18, 6, 6, 24]
    """
    corpus, colon, splits = name.lower().partition(":")
    if not colon:
        return cache.documents(corpus)
    ids = {each for split in splits.split("+") for each in splitting.part(corpus, split)}
    return [document for document in cache.documents(corpus) if document.id in ids]


def named(source: object) -> tuple[str, str] | None:
    """Tell whether a source is a corpus. A file or folder of the same name wins, and ``essays/`` is always a path.

    Returns
    -------
    (str, str) or None
        The corpus and the split, which is empty for the whole corpus.

    Examples
    --------
    >>> named("CDCP:test"), named("essays"), named("essays/")
    (('cdcp', 'test'), ('essays', ''), None)
    """
    if not isinstance(source, str):
        return None
    corpus, _, split = source.lower().partition(":")
    return (corpus, split) if corpus in (*CORPORA, *BUNDLED) and not Path(source).exists() else None


if find_spec("argmine_tool"):  # it adds the corpora that only the parser trains on
    import_module("argmine_tool.corpora")
