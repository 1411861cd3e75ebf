"""A corpus as a table of labelled sentences or clauses, for the questions that Rooney et al. left open."""

import re
from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from argmine.document import Document
from argmine.text.annotation import Token, annotate, annotated, pipeline
from argmine.text.sentences import roles
from argmine_papers.rooney.methods import text_groups

ROLES = ("Premise", "Conclusion")
SHORTEST_CLAUSE = 3  # words
_CLAUSAL = {"advcl", "ccomp", "conj", "parataxis"}  # dependency labels; relative clauses stay with their nouns
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "expl"}


def labelled_units(documents: Sequence[Document], model: str, unit: str = "sentence") -> pd.DataFrame:
    """A row for each ``sentence`` or ``clause``. Of a text that was analysed more than once, the first analysis counts.

    Returns
    -------
    DataFrame
        `text` is the document's id, `sentence` the offset of the unit's sentence, and `tokens` what the kernel reads.
        `label` is the paper's: the roles of the components that the unit overlaps. `words` is its number of words, and
        `Premise`, `Conclusion` and `None` say how many of them lie in a premise, in a conclusion, and in neither.
    """
    rows = []
    for document in first_of_each_text(annotated(documents)):
        spans: dict[str, list[tuple[int, int]]] = {role: [] for role in ROLES}
        for component, role in roles(document, "all"):
            spans[role] += component.spans
        boundaries = clause_boundaries(document.text, model) if unit == "clause" else set()
        for sentence, tokens in groupby(annotate(document.text, model), key=lambda token: token.sentence):
            for part in divided(list(tokens), boundaries):
                factors = tuple(token[:3] for token in part)
                rows.append({"text": document.id, "sentence": sentence, "tokens": factors} | _gold(part, spans))
    return pd.DataFrame(rows)


def first_of_each_text(documents: Sequence[Document]) -> list[Document]:
    """The documents without those that repeat an earlier one's text."""
    return [each for each, group in zip(documents, text_groups(documents), strict=True) if each.id == group]


def clause_boundaries(text: str, model: str) -> set[int]:
    """The offsets at which a clause may begin.

    They are both edges of each adverbial, complement or coordinate clause that has a subject of its own, and the word
    after a semicolon or a colon. A model without a dependency parser finds only the latter.
    """
    parsed, starts = pipeline(model)(re.sub(r"[\s\ud800-\udfff]", " ", text)), set()
    for token in parsed:
        if token.dep_ in _CLAUSAL and any(child.dep_ in _SUBJECTS for child in token.children):
            first = token.left_edge.i
            conjoined = first > 0 and parsed[first - 1].dep_ == "cc"  # "but" goes with the clause that it opens
            starts |= {first - conjoined, token.right_edge.i + 1}
        elif token.text in (";", ":"):
            starts.add(token.i + 1)
    return {parsed[index].idx for index in starts if index < len(parsed)}


def divided(sentence: list[Token], boundaries: set[int]) -> list[list[Token]]:
    """Cut a sentence at the first word at or after each boundary, unless that leaves too short a clause."""
    clauses: list[list[Token]] = [[]]
    pending = False
    for index, token in enumerate(sentence):
        pending |= token.start in boundaries
        if pending and _is_word(token):
            if min(sum(map(_is_word, part)) for part in (clauses[-1], sentence[index:])) >= SHORTEST_CLAUSE:
                clauses.append([])
            pending = False
        clauses[-1].append(token)
    return clauses


def _is_word(token: Token) -> bool:
    return any(map(str.isalnum, token.word))


def _gold(tokens: list[Token], spans: dict[str, list[tuple[int, int]]]) -> dict[str, str | int]:
    def roles_between(start: int, end: int) -> list[str]:
        return [role for role in ROLES if any(a < end and start < b for a, b in spans[role])]

    words = [roles_between(token.start, token.end) or ["None"] for token in tokens if _is_word(token)]
    label = "".join(roles_between(tokens[0].start, tokens[-1].end)) or "None"
    counts = {role: sum(role in each for each in words) for role in (*ROLES, "None")}
    return {"label": label, "words": len(words), **counts}
