"""What notebook 13 needs around its experiment: the corpus, its tagger and folds, and the baselines as documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, groupby

import numpy as np

from argmine.decoding import count_roots
from argmine.document import Component, Document, Relation
from argmine.errors import InputError, notify
from argmine.text.annotation import BLANK, MODEL, annotate
from argmine.text.passages import kept_links
from argmine_papers.lab.tables import Grid
from argmine_papers.potash.baselines import heuristics, peldszus, stab
from argmine_papers.potash.baselines.features import Case
from argmine_papers.potash.baselines.prediction import Prediction
from argmine_papers.rooney.methods import text_groups
from argmine_tool.io.sources import read
from argmine_tool.parser.language import languages

_MOST_FOREIGN = 0.1  # the share of texts in other languages up to which a corpus counts as English
_MOST_CROSSING = 0.02  # the share of links between paragraphs up to which a passage is a paragraph
_ESSAY_TYPES = {"MajorClaim", "Claim", "Premise"}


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


def grouped_folds(documents: Sequence[Document], folds: int, seed: int) -> list[tuple[set[str], set[str]]]:
    """The ids of each fold's training and test documents. Copies of a text are in the same fold."""
    groups = text_groups(documents)
    texts = np.random.default_rng(seed).permutation(sorted(set(groups))).tolist()
    if len(texts) < 4:
        raise InputError(f"cross-validation needs at least 4 different annotated texts, but there are {len(texts)}")
    if not 2 <= folds <= len(texts):
        raise InputError(f"folds={folds}, but it must be from 2 to the number of different texts, {len(texts):,}")
    fold_of = {text: place % folds for place, text in enumerate(texts)}
    tests = [
        {each.id for each, text in zip(documents, groups, strict=True) if fold_of[text] == at} for at in range(folds)
    ]
    return [({each.id for each in documents} - test, test) for test in tests]


def without_implicit(document: Document) -> Document:
    """The document without its implicit propositions and their relations."""
    return document.without(each.id for each in document.components if not each.spans)


def inexpressible(documents: Sequence[Document], tagger: str, scope: str) -> Grid:
    """How much of the annotation each method cannot express, and what that does to its score."""
    gold = list(map(without_implicit, documents))
    components, links = (sum(len(getattr(each, part)) for each in documents) for part in ("components", "relations"))
    explicit, kept = (sum(len(getattr(each, part)) for each in gold) for part in ("components", "relations"))
    left_out = sum((kept_links(each, scope)[1] for each in gold), Counter())
    labels = Counter(relation.type for each in gold for relation in each.relations)
    commonest, most = labels.most_common(1)[0] if labels else ("", 0)
    indirect = sum(link.joins != "component" for each in gold for link in each.links())
    shared = sum(_sharing_a_sentence(each, tagger) for each in gold)
    linkers, missed = "Pointer model and its baselines", "count as missed"
    lines = [
        ("All", "implicit propositions", components - explicit, components, "not scored"),
        ("All", "links from or to them", links - kept, links, "not scored"),
        *((linkers, f"links that {reason}", number, kept, missed) for reason, number in left_out.items()),
        (linkers, f"links with another label than {commonest!r}", kept - most, kept, f"{missed} in edge F1"),
        (linkers, "undercuts and linked premises", indirect, kept, f"plain links in link F1; {missed} in edge F1"),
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


def annotate_by_baselines(
    cases: Sequence[Case], gold: Sequence[Document], folds: Sequence[tuple[set[str], set[str]]]
) -> dict[str, list[Document]]:
    """Cross-validate each baseline that suits the corpus, and return its predictions as documents."""
    types = {kind for case in cases for kind in case.types}
    one_tree = all(count_roots(case.heads) == 1 for case in cases)
    trained = {"Stab and Gurevych": stab.predict}
    if one_tree and types == {"Claim", "Premise"}:
        trained["Peldszus and Stede"] = peldszus.predict
    found: dict[str, list[Document]] = defaultdict(list)
    untrainable = set()
    for training_ids, test_ids in folds:
        training, test = ([case for case in cases if case.document in ids] for ids in (training_ids, test_ids))
        kinds = Counter(kind for case in training for kind in case.types)
        labels = Counter(each.type for document in gold if document.id in training_ids for each in document.relations)
        predictions = heuristics(training, test)
        for name, predict in trained.items():
            try:
                predictions |= predict(training, test)
            except ValueError:  # scikit-learn's answer to training data of one class
                untrainable.add(name)
        if not {"Claim", "Premise"} <= types <= _ESSAY_TYPES:
            predictions.pop("ILP Joint Model", None)  # it turns every root into a Claim, and all else into a Premise
        defaults = max(kinds, key=kinds.__getitem__), max(labels, key=labels.__getitem__, default="link")
        for name, guesses in predictions.items():
            by_document = defaultdict(list)
            for case, guess in zip(test, guesses, strict=True):
                by_document[case.document].append((case, guess))
            found[name] += [_as_document(each, by_document[each.id], *defaults) for each in gold if each.id in test_ids]
    for name in sorted(untrainable):
        notify(
            f"The baselines of {name} are left out: in some fold, one of their classifiers has only one class to learn"
        )
    return {name: documents for name, documents in found.items() if len(documents) == len(gold)}


def _as_document(gold: Document, found: Sequence[tuple[Case, Prediction]], kind: str, label: str) -> Document:
    """A baseline that predicts no types gives every component `kind`. Every link gets `label`."""
    types = {name: each for case, guess in found for name, each in zip(case.ids, guess.types or (), strict=False)}
    components = [Component(each.id, types.get(each.id, kind), each.text, each.spans) for each in gold.components]
    taken = {each.id for each in components}
    free_ids = (name for number in count(1) if (name := f"R{number}") not in taken)
    relations = [
        Relation(next(free_ids), case.ids[source], case.ids[target], label)
        for case, guess in found
        for source, target in sorted(guess.links)
    ]
    return replace(gold, components=tuple(components), relations=tuple(relations))
