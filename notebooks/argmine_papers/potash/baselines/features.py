"""Hand-made features of components and of ordered pairs, shared by all the re-implemented systems."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from argmine.document import ATTACK, Document, polarity
from argmine.text.annotation import MODEL, Token
from argmine.text.passages import Unit, heads, kept_links, units
from argmine.text.vectors import look_up

Features = dict[str, float]

_CONNECTIVES = {
    "forward": "therefore|thus|consequently|hence|so|as a result|accordingly|that 's why|that is why|clearly",
    "backward": "because|since|for example|for instance|after all|moreover|furthermore|in addition|besides|also|as",
    "thesis": "in my opinion|i believe|i think|i agree|in conclusion|to sum up|to conclude|in my view|all in all",
    "rebuttal": "however|although|though|but|yet|admittedly|nevertheless|of course|on the other hand|still|while",
    "listing": "first|firstly|second|secondly|third|thirdly|finally|last|lastly|another|to begin with",
}
_FIRST_PERSON = {"i", "me", "my", "mine", "myself"}


@dataclass(frozen=True, eq=False)
class Case:
    """A paragraph with n components: its features, and the gold labels to learn from."""

    document: str
    ids: tuple[str, ...]
    components: list[Features]
    pairs: list[Features]  # in the order of `ordered_pairs`
    types: tuple[str, ...]
    heads: tuple[int, ...]
    attacks: tuple[bool, ...]  # whether each component's link is an attack

    def __len__(self) -> int:
        return len(self.types)

    @property
    def ordered_pairs(self) -> list[tuple[int, int]]:
        """Every (source, target) of two different components."""
        return list(permutations(range(len(self)), 2))

    @property
    def opposing(self) -> list[bool]:
        """Whether each component speaks against its root: an odd number of attacks lies between them."""

        def parity(node: int) -> bool:
            attacks, passed = 0, set()
            while self.heads[node] != node and node not in passed:  # gold links may form a cycle
                passed.add(node)
                attacks, node = attacks + self.attacks[node], self.heads[node]
            return attacks % 2 == 1

        return [parity(node) for node in range(len(self))]

    def relinked(self, heads: tuple[int, ...]) -> "Case":
        """The case with other gold links. Each component keeps its side, so a link between the sides is an attack."""
        opposing = self.opposing
        return replace(self, heads=heads, attacks=tuple(opposing[at] != opposing[to] for at, to in enumerate(heads)))

    def matrix(self, pair_values: Sequence[float] | np.ndarray) -> np.ndarray:
        """(n, n) with a value for each ordered pair, and zero on the diagonal."""
        square = np.zeros((len(self), len(self)))
        square[~np.eye(len(self), dtype=bool)] = pair_values
        return square


def cases(
    documents: Iterable[Document], *, model: str = MODEL, scope: str = "paragraph", links: str = "peldszus"
) -> list[Case]:
    """A case for each of `argmine.text.passages` with this `scope` and these `links`."""
    found = []
    for document in documents:
        groups, (kept, _) = units(document, model, scope), kept_links(document, scope)
        vectors, _ = look_up((token.word for group in groups for unit in group for token in unit.tokens), model)
        framing = {
            place: {noun for group in groups for unit in group if unit.place == place for noun in _nouns(unit)}
            for place in ("opening", "closing")
        }
        attacking = {
            source
            for source, (_, _, relation, _) in kept.items()
            if polarity(relation.type) == ATTACK and relation.group in (None, relation.id)
        }
        for number, group in enumerate(groups):
            cues = [_cues(group, index) for index in range(len(group))]
            components = [
                cues[index]
                | _wording(unit, vectors)
                | _tagged("before", cues[index - 1] if index else {})
                | _tagged("after", cues[index + 1] if index + 1 < len(group) else {})
                | {f"shares {place}": bool(_nouns(unit) & nouns) for place, nouns in framing.items()}
                | {"paragraph": number / len(groups)}
                for index, unit in enumerate(group)
            ]
            ids = [unit.component.id for unit in group]
            pairs = [_pair(group, cues, *pair) for pair in permutations(range(len(group)), 2)]
            types = tuple(unit.component.type for unit in group)
            attacks = tuple(each in attacking for each in ids)
            case = Case(document.id, tuple(ids), components, pairs, types, heads(kept, ids), attacks)
            found.append(
                case if links == "peldszus" else case.relinked(heads(kept_links(document, scope, links)[0], ids))
            )
    return found


def _tagged(prefix: str, features: Features) -> Features:
    return {f"{prefix} {name}": value for name, value in features.items()}


def _nouns(unit: Unit) -> set[str]:
    return {token.lemma for token in unit.tokens if token.tag.startswith("NN")}


def _connectives(tokens: Sequence[Token]) -> list[str]:
    words = f" {' '.join(token.word for token in tokens)} "
    return [kind for kind, phrases in _CONNECTIVES.items() if any(f" {each} " in words for each in phrases.split("|"))]


def _cues(group: list[Unit], index: int) -> Features:
    """What says most about a component's part in the argument; its neighbours and pairs get these too."""
    unit, last = group[index], len(group) - 1
    tokens = unit.lead_in + unit.tokens
    flags = [
        unit.place,
        f"position {min(index, 6)}",
        f"from end {min(last - index, 6)}",
        f"{unit.place} first={index == 0} last={index == last}",
        *(f"connective {kind}" for kind in _connectives(tokens)),
        *(f"leading {kind}" for kind in _connectives(unit.lead_in + unit.tokens[:3])),
        *(f"opens {token.lemma}" for token in tokens[:3]),
        *(f"modal {token.lemma}" for token in tokens if token.tag == "MD"),
        *(f"tense {token.tag}" for token in tokens if token.dependency == "ROOT"),
        *(f"ends {token.word}" for token in tokens[-1:] if not token.word.isalnum()),
    ]
    return dict.fromkeys(flags, 1.0) | {
        "first person": any(token.word in _FIRST_PERSON for token in tokens),
        "starts sentence": bool(tokens) and tokens[0].start == tokens[0].sentence,
        "relative position": index / max(last, 1),
        "components": min(len(group), 12) / 12,
        "length": min(len(unit.tokens), 40) / 40,
        "lead-in length": min(len(unit.lead_in), 10) / 10,
        "depth": min(max((token.depth for token in tokens), default=0), 12) / 12,
    }


def _wording(unit: Unit, vectors: dict[str, np.ndarray]) -> Features:
    """The component's lemmas, dependency triples, tag counts and summed word vector."""
    known = [vectors[token.word] for token in unit.tokens if token.word in vectors]
    summed = np.sum(known, axis=0) if known else np.zeros(0)
    return (
        {f"lemma {token.lemma}": 0.5 for token in unit.lead_in + unit.tokens}
        | {f"lead-in {token.lemma}": 1.0 for token in unit.lead_in}
        | {f"{token.head} {token.dependency} {token.lemma}": 0.5 for token in unit.tokens}
        | {f"tag {tag}": min(count, 4) / 4 for tag, count in Counter(token.tag for token in unit.tokens).items()}
        | {f"vector {index}": value for index, value in enumerate((summed / (np.linalg.norm(summed) or 1)).tolist())}
    )


def _pair(group: list[Unit], cues: list[Features], source: int, target: int) -> Features:
    """The features of one ordered pair: both ends' cues, their distance, and what lies between them."""
    a, b = group[source], group[target]
    offset = max(-5, min(5, target - source))
    side = "forwards" if offset > 0 else "backwards"
    between = [
        token for unit in group[min(source, target) + 1 : max(source, target)] for token in unit.lead_in + unit.tokens
    ]
    same_sentence = bool(a.tokens and b.tokens) and a.tokens[0].sentence == b.tokens[0].sentence
    flags = [
        f"offset {offset}",
        f"{side} same sentence={same_sentence}",
        *(f"{side} between {kind}" for kind in _connectives(between)),
        *(f"{role} tag {token.tag}" for role, unit in (("source", a), ("target", b)) for token in unit.tokens[:2]),
    ]
    ends = _tagged("source", cues[source]) | _tagged("target", cues[target])
    return dict.fromkeys(flags, 1.0) | ends | {"shared nouns": min(len(_nouns(a) & _nouns(b)), 2)}
