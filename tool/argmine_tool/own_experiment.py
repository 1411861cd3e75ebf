"""What notebook 13 needs around its experiment: the corpus, its tagger, and what the methods cannot express."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from argmine.document import Document
from argmine.errors import InputError, notify
from argmine.text.annotation import BLANK, MODEL, annotate
from argmine.text.passages import kept_links
from argmine_papers.lab.tables import Grid
from argmine_tool.io.sources import read
from argmine_tool.parser.language import languages

_MOST_FOREIGN = 0.1  # the share of texts in other languages up to which a corpus counts as English
_MOST_CROSSING = 0.02  # the share of links between paragraphs up to which a passage is a paragraph


def read_annotated(corpus: str) -> list[Document]:
    """Read a corpus, without the documents that have no component in their text or that the editor left unfinished."""
    documents = read(corpus)
    kept = [each for each in documents if each.explicit and not each.unfinished]
    if not kept:
        raise InputError(
            f"{corpus} has no finished document with a component; are the annotation files beside the texts?"
        )
    if len(kept) < len(documents):
        notify(
            f"{len(documents) - len(kept):,} of {len(documents):,} documents are left out: unannotated or unfinished"
        )
    return kept


def choose_tagger(documents: Sequence[Document]) -> str:
    """The English spaCy model for an English corpus, and for any other the rules of ``blank``."""
    found = [names for each in documents if (names := languages(each.text))]  # a short text has none
    foreign = Counter(names[0] for names in found if "English" not in names)
    if foreign.total() <= _MOST_FOREIGN * len(found):
        return MODEL
    notify(
        f"{foreign.total():,} of {len(documents):,} texts are not in English, but mostly in "
        f"{foreign.most_common(1)[0][0]}. They get no lemmas, tags or pretrained word vectors. For those, install "
        "spaCy's large model of the language, such as de_core_news_lg, and set `tagger` to its name"
    )
    return BLANK


def choose_scope(documents: Sequence[Document]) -> str:
    """``paragraph``, as in the paper, unless that would lose links that ``document`` keeps."""
    inside, anywhere = (sum(len(kept_links(each, at)[0]) for each in documents) for at in ("paragraph", "document"))
    return "paragraph" if inside >= (1 - _MOST_CROSSING) * anywhere else "document"


def inexpressible(documents: Sequence[Document], tagger: str, scope: str) -> Grid:
    """How much of the annotation each method cannot express, and what that does to its score."""
    gold = [each.without(part.id for part in each.components if not part.spans) for each in documents]
    components, links = (sum(len(getattr(each, part)) for each in documents) for part in ("components", "relations"))
    explicit, kept = (sum(len(getattr(each, part)) for each in gold) for part in ("components", "relations"))
    left_out = sum((kept_links(each, scope)[1] for each in gold), Counter())
    indirect = sum(link.joins != "component" for each in gold for link in each.links())
    shared = sum(_sharing_a_sentence(each, tagger) for each in gold)
    linkers = "Pointer model and its baselines"
    lines = [
        ("All", "implicit propositions", components - explicit, components, "not scored"),
        ("All", "links from or to them", links - kept, links, "not scored"),
        ("All", "the labels of links", kept, kept, "not scored"),
        *((linkers, f"links that {reason}", number, kept, "not scored") for reason, number in left_out.items()),
        (linkers, "undercuts and linked premises", indirect, kept, "plain links"),
        ("Kernel", "links", kept, kept, "not scored"),
        ("Kernel", "components that share a sentence", shared, explicit, "one label for the sentence"),
    ]
    body = [[who, what, f"{number:,} of {total:,}", effect] for who, what, number, total, effect in lines if number]
    return [["Method", "Cannot express", "How many", "In the scores"], *body]


def _sharing_a_sentence(document: Document, tagger: str) -> int:
    shared: set[str] = set()
    for start, tokens in groupby(annotate(document.text, tagger), key=lambda token: token.sentence):
        end = list(tokens)[-1].end
        inside = {each.id for each in document.components if any(a < end and start < b for a, b in each.spans)}
        shared |= inside if len(inside) > 1 else set()
    return len(shared)
