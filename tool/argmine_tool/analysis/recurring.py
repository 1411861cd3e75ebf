"""The claims that recur across documents, with the reasons given for and against each."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from tqdm import tqdm

from argmine.document import ATTACK, SUPPORT, Component, Document
from argmine.errors import InputError, UnavailableError, notify
from argmine_tool.analysis.argument import Argument, Rules
from argmine_tool.analysis.paraphrases import load_models, paraphrases
from argmine_tool.parser.language import languages

SIMILARITY = 0.7


class Use(NamedTuple):
    """A component, and the place of its document among those analysed."""

    document: int
    component: Component

    @property
    def key(self) -> str:
        """The wording, whatever its case, spacing and final punctuation."""
        return _key(self.component.text)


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
    split: Iterable[Sequence[str]] = (),
) -> list[Statement]:
    """Find the claims that the writers of two documents or more make, the commonest first.

    Parameters
    ----------
    documents : sequence of Document
    rules : Rules, optional
    similarity : float
        The least cosine at which two wordings are checked for entailment. At 1, only equal wordings are joined.
    same : iterable of sequence of str
        Each lists wordings that the user takes for one claim. Their groups are joined, under the first wording.
    split : iterable of sequence of str
        Each lists wordings that leave their groups, and form one of their own. This is done before `same`.

    Examples
    --------
    >>> from argmine.corpora.bundled import marked_up
    >>> texts = ["[C Plant trees], [P+1 they cool].", "[C plant trees]!", "[C Do not plant trees]."]
    >>> (claim,) = recurring_claims([marked_up(str(n), text) for n, text in enumerate(texts)], similarity=1)
    >>> claim.wording, claim.documents, claim.reasons_for[0].wording
    ('Plant trees', [0, 1], 'they cool')
    """
    if not 0 < similarity <= 1:
        raise InputError(f"similarity={similarity}, but it must be above 0 and at most 1")
    arguments = [Argument(document, rules or Rules()) for document in documents]
    components = [{each.id: each for each in argument.document.components} for argument in arguments]
    grouping = _Grouping(documents, similarity)

    def reasons(claim: Statement, meaning: str) -> list[Statement]:
        return grouping.statements(
            Use(number, components[number][name])
            for number, component in claim.uses
            for name in arguments[number].reasons(component.id, meaning)
        )

    known = ((number, each) for number, each in enumerate(arguments) if not each.unknown_labels)
    with grouping.progress:
        claims = grouping.statements(Use(number, claim) for number, argument in known for claim in argument.claims)
        for wordings in split:
            claims = _regrouped(claims, wordings, whole_groups=False)
        for wordings in same:
            claims = _regrouped(claims, wordings, whole_groups=True)
        return [
            Statement(claim.wording, claim.uses, reasons(claim, SUPPORT), reasons(claim, ATTACK))
            for claim in claims
            if len(claim.documents) > 1
        ]


def _regrouped(claims: list[Statement], wordings: Sequence[str], whole_groups: bool) -> list[Statement]:
    """Form a new claim of some wordings, alone or with the rest of their groups."""
    group_of = {use.key: claim for claim in claims for use in claim.uses}
    if unknown := [each for each in wordings if _key(each) not in group_of]:
        raise InputError(f"no claim has the wording {unknown[0].strip()!r}; copy it from the list of claims")
    keys = set(map(_key, wordings))
    if whole_groups:
        keys = {use.key for key in keys for use in group_of[key].uses}
    found = [_statement(wordings[0].strip(), (use for claim in claims for use in claim.uses if use.key in keys))]
    for claim in claims:
        if rest := [use for use in claim.uses if use.key not in keys]:
            found.append(_statement(_commonest(rest) if _key(claim.wording) in keys else claim.wording, rest))
    return _ranked(found)


def _key(wording: str) -> str:
    return " ".join(wording.casefold().split()).strip(" .,;:!")


def _commonest(uses: Iterable[Use]) -> str:
    return Counter(use.component.text for use in uses).most_common(1)[0][0]


def _statement(wording: str, uses: Iterable[Use]) -> Statement:
    return Statement(wording, sorted(uses, key=lambda use: use.document))


def _ranked(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda each: (-len(each.documents), each.documents[0]))


def holders(claims: Sequence[Statement], index: pd.Index) -> pd.DataFrame:
    """For each document in `index` and each claim, whether the document makes the claim."""
    places = pd.RangeIndex(len(index))
    return pd.DataFrame({each.wording: places.isin(each.documents) for each in claims}, index)


class _Grouping:
    """Groups the statements of one collection: by meaning where the models can, and else by equal wording."""

    def __init__(self, documents: Sequence[Document], similarity: float) -> None:
        self.similarity, self.models = similarity, None
        self.progress = tqdm(total=0, desc="Comparing", unit="wording", delay=5, leave=False, file=sys.stdout)
        overall = languages("\n\n".join(each.text for each in documents))  # for the texts that are too short to tell
        self.english = [set(languages(each.text) or overall) <= {"English"} for each in documents]
        if others := self.english.count(False):
            notify(f"{others:,} text(s) do not seem to be in English, so in them only equal wordings are joined")
        if similarity < 1 and any(self.english):
            try:
                self.models = load_models()
            except UnavailableError:
                notify("The models that compare claims could not be loaded, so only equal wordings are joined")

    def statements(self, uses: Iterable[Use]) -> list[Statement]:
        """Group some components, the group with the most documents first."""
        equal = defaultdict(list)
        for use in uses:
            equal[use.key].append(use)
        uses_of = {_commonest(each): each for each in equal.values()}
        english = {wording for wording, each in uses_of.items() if any(self.english[use.document] for use in each)}
        groups = [[wording] for wording in uses_of]
        if self.models and len(english) > 1:
            # The commonest wording heads a group. Among equally common ones the shortest does, as the most general.
            ranked = sorted(english, key=lambda wording: (-len(uses_of[wording]), len(wording), wording))
            self.progress.total += len(ranked)
            groups = [group for group in groups if group[0] not in english]
            groups += paraphrases(ranked, self.similarity, self.models, self.progress.update)
        return _ranked(_statement(group[0], (use for each in group for use in uses_of[each])) for group in groups)
