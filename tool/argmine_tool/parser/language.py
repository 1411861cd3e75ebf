"""Detecting a text's language, and the note on one that a parser was not trained on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from argmine.corpora.bundled import FILES
from argmine.document import Document
from argmine.errors import notify
from argmine.text.paragraphs import paragraphs
from argmine_tool.parser.settings import Settings

_LEAST_SHARE = 0.1  # of the training documents, from which a language counts as learned
_MOST_NAMED = 5
_QUOTATION = 0.25  # of a text; a language with a smaller share is taken for that of a quotation
_SHORTEST = 50  # bytes of UTF-8; on less, the detector is often sure and wrong
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:@|\w\.\w\w)\S*")  # of an email, a site, a file or a newsgroup
_SAMPLED = 2_000  # characters of each paragraph
_USUAL_NAMES = {"Mandarin": "Chinese", "Bokmal": "Norwegian", "Slovene": "Slovenian"}


def languages(text: str) -> list[str]:
    """Name the languages of a quarter or more of a text, by trigrams. One that is too short to tell has none.

    Examples
    --------
    >>> languages("Rauchen sollte verboten werden, weil es anderen schadet."), languages("No.")
    (['German'], [])
    """
    lengths: Counter[str | None] = Counter()
    for start, end in paragraphs(text):
        lengths[_language(text[start:end])] += end - start
    found = [name for name, length in lengths.most_common() if name and length >= _QUOTATION * lengths.total()]
    return found or list(filter(None, [_language(text)]))  # its paragraphs may all be too short


def _language(text: str) -> str | None:
    from turbohtml.detect import detect_language

    match = detect_language(sample := _ADDRESS.sub("", text[:_SAMPLED]))
    if not match.name or match.confidence < 1 or len(sample.encode(errors="replace")) < _SHORTEST:
        return None
    if match.name != "English" and _english_share(sample) > 0.5:
        return "English"  # trigrams alone take one short English text in 250 for another language
    return _USUAL_NAMES.get(match.name, match.name)


def _english_share(text: str) -> float:
    """The share of a text's letters that stand in English words."""
    words = _WORD.findall(text.lower())
    return sum(len(word) for word in words if word in _english_words()) / max(1, sum(map(len, words)))


@cache
def _english_words() -> frozenset[str]:
    """The vocabulary of the bundled corpora, which are all in English."""
    texts = (path.read_text("utf-8") for paths in FILES.values() for path in paths)
    return frozenset(word for text in texts for word in _WORD.findall(text.lower()))


def training_languages(documents: Sequence[Document], encoder: str) -> list[str]:
    """Name the languages of a training corpus, with a note if the encoder is for English and the corpus is not."""
    counts = Counter(name for document in documents for name in languages(document.text))
    found = sorted(name for name, count in counts.items() if count >= _LEAST_SHARE * len(documents))
    if encoder == Settings.encoder and (others := [name for name in found if name != "English"]):
        named = ", ".join(others)
        notify(f"The corpus has texts in {named}, but {encoder} knows only English; train --from multilingual")
    return found


def with_language_notes(documents: Iterable[Document], known: Collection[str]) -> Iterator[Document]:
    """Yield the documents, with a note on each in a language that is not `known`. An empty `known` accepts all."""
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
