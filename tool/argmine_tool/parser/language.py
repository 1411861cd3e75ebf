"""A parser knows the languages that it was trained on, and says so when it is given another."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from argmine.document import Document
from argmine.errors import notify
from argmine_tool.parser.detection import languages
from argmine_tool.parser.settings import Settings

_LEAST_SHARE = 0.1  # of the training documents, from which a language counts as learned
_MOST_NAMED = 5


def learned_from(documents: Sequence[Document], encoder: str) -> list[str]:
    """Name the languages of a training corpus, with a note if the encoder is for English and the corpus is not."""
    counts = Counter(name for document in documents for name in languages(document.text))
    found = sorted(name for name, count in counts.items() if count >= _LEAST_SHARE * len(documents))
    if encoder == Settings.encoder and (others := [name for name in found if name != "English"]):
        named = ", ".join(others)
        notify(f"The corpus has texts in {named}, but {encoder} knows only English; train --from multilingual")
    return found


def noting_others(documents: Iterable[Document], known: Collection[str]) -> Iterator[Document]:
    """Pass documents on, with a note on those in a language that is not `known`. If none is known, none is noted."""
    count = 0
    for document in documents:
        if known and (others := [name for name in languages(document.text) if name not in known]):
            count += 1
            if count <= _MOST_NAMED:
                notify(
                    f"{document.id} seems to be in {others[0]}, but this parser knows only {', '.join(known)}, so its "
                    "graph and confidences are not to be trusted. Use --model multilingual (load('multilingual'))"
                )
        yield document
    if count > _MOST_NAMED:
        notify(f"{count:,} texts in all seem to be in other languages than {', '.join(known)}")
