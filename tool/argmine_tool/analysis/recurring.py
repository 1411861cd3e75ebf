"""The claims that recur across documents, with the reasons given for and against each.

Statements are grouped by their words, not by their meaning. That misses free paraphrases, but needs no model, and it
can be made to keep opposite claims apart, which are the most alike of all in words and in embeddings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import radius_neighbors_graph

from argmine.document import ATTACK, SUPPORT, Component, Document
from argmine.errors import InputError
from argmine_tool.analysis.argument import Argument, Rules

SIMILARITY = 0.6  # the lowest, in steps of 0.1, that joined no opposite claims in the first part of the microtexts

_FILLERS = re.compile(
    r"the|an?|of|to|in|at|by|for|and|that|this|there|it|its|i|we|you|our|my|be|is|are|was|been|have|has|do|does|will"
    r"|would|should|shall|must|ought|needs?|want|think|believe|please|so|therefore|thus|hence|s"
)
# The last few are German, French, Dutch, Spanish and Italian.
_NEGATIONS = re.compile(
    r"not|no|never|cannot|none|nobody|nothing|neither|without|hardly|(?:do|does|is|are|should|would|wo|ca|must)nt"
    r"|nicht|nie|kein\w*|pas|jamais|niet|geen|nunca|non"
)
# Of two opposite words, one is usually among these: "ban" against "allow", "cut" against "raise".
_REVERSALS = re.compile(
    r"against|oppos\w+|object(?:s|ed)?|reject\w*|refus\w+|bad|worse|worst|wrong|mistake|harm\w*|terrible|poor"
    r"|ban(?:s|ned|ning)?|prohibit\w*|forbid\w*|stop\w*|end(?:s|ed)?|clos(?:e|es|ed|ing|ure)|shut|scrap\w*|abolish\w*"
    r"|remov\w+|cancel\w*|abandon\w*|drop\w*|cuts?|reduc\w+|decreas\w+|lower\w*|low|less|fewer|down|shorte\w+|smaller"
    r"|cheap\w*|slower|earlier"
)
_NEGATING_PREFIX = re.compile(r"(?:un|in|il|im|ir|dis|non)(\w{4,})")


class Use(NamedTuple):
    """A component, and the place of its document among those analysed."""

    document: int
    component: Component


@dataclass(frozen=True)
class Statement:
    """Components that say the same, under their commonest wording. Only claims have reasons."""

    wording: str
    uses: list[Use]
    reasons_for: list["Statement"] = field(default_factory=list)
    reasons_against: list["Statement"] = field(default_factory=list)

    @property
    def documents(self) -> list[int]:
        """The places of the documents that make the statement."""
        return sorted({use.document for use in self.uses})


def recurring_claims(
    documents: Sequence[Document],
    rules: Rules | None = None,
    *,
    similarity: float = SIMILARITY,
    same: Iterable[Sequence[str]] = (),
) -> list[Statement]:
    """Find the claims that the writers of two documents or more make, the commonest first.

    Parameters
    ----------
    documents : sequence of Document
    rules : Rules, optional
    similarity : float
        The cosine that each wording in a group must have with the group's own, from 0 to 1.
    same : iterable of sequence of str
        Each lists wordings that the user takes for one claim. Their groups are joined, under the first wording.

    Examples
    --------
    >>> from argmine.corpora.bundled import marked_up
    >>> texts = ["[C Plant trees], [P+1 they cool].", "[C Trees should be planted].", "[C Do not plant trees]."]
    >>> (claim,) = recurring_claims([marked_up(str(n), text) for n, text in enumerate(texts)])
    >>> claim.wording, claim.documents, claim.reasons_for[0].wording
    ('Plant trees', [0, 1], 'they cool')
    """
    if not 0 < similarity <= 1:
        raise InputError(f"similarity={similarity}, but it must be above 0 and at most 1")
    arguments = [Argument(document, rules or Rules()) for document in documents]
    components = [{each.id: each for each in argument.document.components} for argument in arguments]
    grouping = _Grouping((each.text for own in components for each in own.values()), similarity)

    def reasons(claim: Statement, meaning: str) -> list[Statement]:
        return grouping.statements(
            Use(number, components[number][name])
            for number, component in claim.uses
            for name in arguments[number].reasons(component.id, meaning)
        )

    known = ((number, each) for number, each in enumerate(arguments) if not each.unknown_labels)
    claims = grouping.statements(Use(number, claim) for number, argument in known for claim in argument.claims)
    for wordings in same:
        claims = _joined(claims, wordings)
    return [
        Statement(claim.wording, claim.uses, reasons(claim, SUPPORT), reasons(claim, ATTACK))
        for claim in claims
        if len(claim.documents) > 1
    ]


def _joined(claims: list[Statement], wordings: Sequence[str]) -> list[Statement]:
    places = {_words(use.component.text): place for place, claim in enumerate(claims) for use in claim.uses}
    if unknown := [each for each in wordings if _words(each) not in places]:
        raise InputError(f"no claim has the wording {unknown[0].strip()!r}; copy it from the list of claims")
    chosen = {places[_words(each)] for each in wordings}
    others = [claim for place, claim in enumerate(claims) if place not in chosen]
    return _ranked([*others, _statement(wordings[0].strip(), (use for place in chosen for use in claims[place].uses))])


def _statement(wording: str, uses: Iterable[Use]) -> Statement:
    return Statement(wording, sorted(uses, key=lambda use: use.document))


def _ranked(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda each: (-len(each.documents), each.documents[0]))


def holders(claims: Sequence[Statement], index: pd.Index) -> pd.DataFrame:
    """For each document in `index` and each claim, whether the document makes the claim."""
    places = pd.RangeIndex(len(index))
    return pd.DataFrame({each.wording: places.isin(each.documents) for each in claims}, index)


class _Grouping:
    """Groups the statements of one collection, in which a word weighs the more the rarer it is."""

    def __init__(self, texts: Iterable[str], similarity: float) -> None:
        self.similarity = similarity
        self.words = {text: _words(text) for text in texts}
        self.vocabulary = {word for words in self.words.values() for word in words}
        self.rows = {words: row for row, words in enumerate(dict.fromkeys(self.words.values()))}
        # Runs of four letters let "closed" match "close", in any language. Negations are judged apart.
        content = [" ".join(word for word in words if not _NEGATIONS.fullmatch(word)) or "-" for words in self.rows]
        self.vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4)).fit_transform(content or ["-"])

    def statements(self, uses: Iterable[Use]) -> list[Statement]:
        """Group some components, the group with the most documents first."""
        uses_of: dict[tuple[str, ...], list[Use]] = defaultdict(list)
        for use in uses:
            uses_of[self.words[use.component.text]].append(use)
        by_direction = defaultdict(list)
        for words in uses_of:
            by_direction[self._direction(words)].append(words)
        found = []
        for wordings in by_direction.values():
            for group in self._groups(wordings, np.array([len(uses_of[each]) for each in wordings])):
                wording = Counter(use.component.text for use in uses_of[group[0]]).most_common(1)[0][0]
                found.append(_statement(wording, (use for words in group for use in uses_of[words])))
        return _ranked(found)

    def _direction(self, words: tuple[str, ...]) -> tuple[int, int, frozenset[str]]:
        """What statements must share to be grouped: the numbers of negations and of reversals, and their figures."""
        stems = (match[1] for word in words if (match := _NEGATING_PREFIX.fullmatch(word)))
        negations = sum(bool(_NEGATIONS.fullmatch(word)) for word in words) + sum(
            each in self.vocabulary for each in stems
        )
        reversals = sum(bool(_REVERSALS.fullmatch(word)) for word in words)
        return negations, reversals, frozenset(word for word in words if word.isdigit())

    def _groups(self, wordings: list[tuple[str, ...]], weights: np.ndarray) -> Iterable[list[tuple[str, ...]]]:
        """Let the commonest wording gather those near it, then the next. Of equals, the one most like others leads.

        Each member is near its group's first wording itself, so no chain of likenesses leads away from that.
        """
        if len(wordings) == 1:
            yield wordings
            return
        vectors = self.vectors[[self.rows[each] for each in wordings]]
        radius = 1 - self.similarity + 1e-9
        with config_context(working_memory=64):  # MB of distances at a time
            near = radius_neighbors_graph(vectors, radius, mode="distance", metric="cosine", include_self=True)
        near.data = 1 - near.data
        free = np.ones(len(wordings), bool)
        for centre in np.lexsort((-(near @ weights).round(6), -weights)):
            if free[centre]:
                free[centre] = False
                others = [each for each in near.indices[near.indptr[centre] : near.indptr[centre + 1]] if free[each]]
                free[others] = False
                yield [wordings[each] for each in (centre, *others)]


def _words(text: str) -> tuple[str, ...]:
    """A statement's words and figures in lower case, without those that only frame it, unless it has no others."""
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"n['’]t\b", " not", text.casefold()))
    return tuple([word for word in words if not _FILLERS.fullmatch(word)] or words)
