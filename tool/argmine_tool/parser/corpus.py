"""Which documents a parser learns from, and which choose its epoch."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from argmine import corpora
from argmine.corpora.bundled import WRITTEN
from argmine.document import STATUS, Document, as_documents, squeezed
from argmine.errors import InputError, notify
from argmine_tool.corpora.labelled import LABELLED
from argmine_tool.io.sources import read

_DEVELOPMENT_SHARE = 0.1
_FEWEST_TEXTS = 5  # from which some are held out

StrPath = str | os.PathLike[str]
Source = StrPath | Iterable[Document | StrPath]


def divided(corpus: Source, dev: Source | None = None, **reading: Any) -> tuple[list[Document], list[Document]]:
    """Return the training and the development documents that `train` would use. They share no text.

    A benchmark that is named without a split gives its own development documents, and never its test set.
    """
    sources = _listed(corpus)
    benchmarks = [source for source in sources if _is_benchmark(source)]
    own = _documents([source for source in sources if not _is_benchmark(source)], reading)
    own = _annotated(own, "training") if own or not benchmarks else []
    documents = own + [each for name in benchmarks for each in corpora.load(f"{name}:train+dev")]

    if dev is None:
        development = held_out_tenth(own) + [each for name in benchmarks for each in corpora.load(f"{name}:dev")]
        if not development:
            notify(f"{len(set(map(_digest, own)))} text(s) are too few to hold any out, so there will be no scores")
    else:
        development = _annotated(given, "development") if (given := _documents(_listed(dev), reading)) else []
    held_out = set(map(_digest, development))
    training = [each for each in documents if _digest(each) not in held_out]
    if not training:
        raise InputError("every training text is among the development texts too; give other ones, or none")
    if dev is not None and (shared := len(documents) - len(training)):
        notify(f"{shared:,} training document(s) have the text of a development document, and are left out")
    return training, development


def _listed(source: Source) -> list[Document | StrPath]:
    return [source] if isinstance(source, str | os.PathLike | Document) else list(source)


def _is_benchmark(source: object) -> bool:
    corpus, split = corpora.named(source) or ("", "")
    return not split and corpus in corpora.CORPORA and "test" in corpora.CORPORA[corpus].splits


def _documents(sources: Sequence[Document | StrPath], reading: Mapping[str, Any]) -> list[Document]:
    documents = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            documents += as_documents(source)
        elif corpora.named(source) or Path(source).expanduser().exists():
            documents += read(source, **reading)
        else:
            names = ", ".join([*corpora.CORPORA, *corpora.BUNDLED])
            raise InputError(f"{source}: no such file or folder, and none of the corpora ({names})")
    return documents


def _annotated(documents: Sequence[Document], part: str) -> list[Document]:
    """Leave out the documents that are not annotated or corrected yet, with a note, since their labels are wrong."""
    finished = [each for each in documents if not each.unfinished]
    if documents and not finished:
        raise InputError(f"no {part} document is finished; press Finish in the editor for those that are corrected")
    if not any(each.explicit for each in finished):
        raise InputError(f"no {part} document has a component in its text; are the annotation files beside the texts?")
    left_out = {
        "are not marked as finished": [each.id for each in documents if each.unfinished],
        "have no component in their text": [each.id for each in finished if _is_bare(each)],
    }
    for reason, ids in left_out.items():
        if ids:
            named = ", ".join(ids if len(ids) <= 5 else [*ids[:5], "..."])
            notify(f"{len(ids):,} {part} document(s) {reason}, and are left out: {named}")
    return [each for each in finished if not _is_bare(each)]


def _is_bare(document: Document) -> bool:
    """Whether a text is unannotated: it has no component, and is from neither the editor nor a bundled corpus."""
    is_annotated = STATUS in document.metadata or document.metadata.get("origin") in (WRITTEN, LABELLED)
    return not document.explicit and not is_annotated


def held_out_tenth(documents: Sequence[Document]) -> list[Document]:
    """Choose a tenth of the texts by their digests, so that copies stay together and their order does not matter."""
    texts = sorted({_digest(each) for each in documents if each.explicit})
    chosen = set(texts[: max(1, round(_DEVELOPMENT_SHARE * len(texts)))] if len(texts) >= _FEWEST_TEXTS else ())
    return [each for each in documents if _digest(each) in chosen]


def _digest(document: Document) -> bytes:
    return hashlib.sha256(squeezed(document.text).encode()).digest()
