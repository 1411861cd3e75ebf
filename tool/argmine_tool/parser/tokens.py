"""A text as the encoder's tokens, each of which remembers where it stands in the text as the user gave it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import tokenizers

from argmine.document import Document, Span
from argmine.errors import InputError
from argmine.text.paragraphs import paragraphs
from argmine_tool.parser.markdown import links, prose_of, unread

MAX_CHARACTERS = 1_000_000  # of one text, whose token vectors are all held at once
PLACES = 6  # see Tokens.place
_WORD = re.compile(r"\S+")
_SENTENCE_GAP = re.compile(r"[.!?][\"'”’)\]]* (?![a-z])")


class Tokenizer(NamedTuple):
    """All that parsing uses of a tokenizer of transformers, which need not be imported for this one."""

    backend_tokenizer: tokenizers.Tokenizer
    cls_token_id: int
    sep_token_id: int


@dataclass(frozen=True)
class Tokens:
    """The tokens of one text, as arrays with an entry for each."""

    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    may_begin: np.ndarray  # no component begins or ends inside a word or a Markdown link
    may_end: np.ndarray
    opens_sentence: np.ndarray
    opens_paragraph: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice | np.ndarray) -> "Tokens":
        return Tokens(*(getattr(self, each.name)[part] for each in fields(self)))

    @cached_property
    def paragraph(self) -> np.ndarray:
        """[tokens]: the number of each token's paragraph."""
        return self.opens_paragraph.cumsum() - 1

    @cached_property
    def sentence(self) -> np.ndarray:
        """[tokens]: the number of each token's sentence."""
        return self.opens_sentence.cumsum() - 1

    @cached_property
    def place(self) -> np.ndarray:
        """[tokens, 2]: whether the paragraph is the first, second or a later one from the start (0-2) and end (3-5)."""
        paragraph = self.paragraph
        return np.stack([paragraph.clip(max=2), 3 + (paragraph[-1] - paragraph).clip(max=2)], axis=1)

    def covering(self, start: int, end: int) -> Span | None:
        """Find the first and last token of the whole words under some characters; None if there is only space."""
        first, last = int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end)) - 1
        if first > last:
            return None
        while not (self.may_begin[first] or self.opens_paragraph[first]):
            first -= 1
        while not self.may_end[last] and last + 1 < len(self) and not self.opens_paragraph[last + 1]:
            last += 1
        return first, last


def check_length(document: Document) -> None:
    """Refuse a text that is too long to be held in memory."""
    if len(document.text) > MAX_CHARACTERS:
        raise InputError(
            f"{document.id} has {len(document.text):,} characters, and the limit for one text is {MAX_CHARACTERS:,}; "
            "split it into chapters"
        )


def tokenize(text: str, tokenizer: Tokenizer) -> Tokens:
    """Tokenize a text as it reads: wrapping changes no token, and of Markdown only the prose is seen."""
    text, backend = prose_of(text), tokenizer.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    backend.encode_special_tokens = True  # a text that spells "[SEP]" holds no separator
    rows = [row for span in paragraphs(text) for row in _rows(text, span, backend)]
    table = np.array(rows, dtype=np.int64).reshape(-1, len(fields(Tokens))).T.copy()
    return Tokens(*table[:3], *table[3:].astype(bool))


def _rows(text: str, paragraph: Span, tokenizer: tokenizers.Tokenizer) -> Iterator[tuple[int, ...]]:
    """The fields of `Tokens` for each token of a paragraph."""
    marked = list(links(text, *paragraph))
    hidden = {at for whole, label in marked for at in whole if at not in label}
    hidden.update(*unread(text, *paragraph))
    in_link = {at for whole, _ in marked for at in whole[1:]}
    # A link's first and last tokens take in its brackets and its address.
    first_of = {label.start: whole.start for whole, label in marked if label}
    last_of = {label.stop: whole.stop for whole, label in marked if label}
    shown = [at for at in range(*paragraph) if at not in hidden]
    words = list(_WORD.finditer("".join(text[at] for at in shown)))
    plain = " ".join(word[0] for word in words)
    shown.append(paragraph[1])
    source = [at for word in words for at in shown[word.start() : word.end() + 1]]  # each offset of `plain` in `text`
    encoded = tokenizer.encode(plain, add_special_tokens=False)
    # Some tokenizers count the space before a word to its first token, or make a token of that space.
    spans = [(start + (plain[start:end][:1] == " "), end) for start, end in encoded.offsets]
    word_of = encoded.word_ids
    sentence_starts = {gap.end() for gap in _SENTENCE_GAP.finditer(plain)}

    def inside_word(token: int) -> bool:
        if not 0 < token < len(spans):
            return False
        (before, reached), (start, _) = spans[token - 1 : token + 1]
        letters = before < reached == start and plain[start - 1 : start + 1].isalnum()
        return start < reached or (letters and word_of[token - 1] == word_of[token])

    inside = [inside_word(token) for token in range(len(spans) + 1)]
    for token, (number, (start, end)) in enumerate(zip(encoded.ids, spans, strict=True)):
        is_visible = start < end
        may_begin, may_end = is_visible and not inside[token], is_visible and not inside[token + 1]
        opens_sentence = token == 0 or (may_begin and start in sentence_starts)
        reach = source[end - 1] + 1 if is_visible else source[start]
        first = first_of.get(source[start], source[start]) if may_begin else source[start]
        last = last_of.get(reach, reach) if may_end else reach
        may_begin, may_end = may_begin and first not in in_link, may_end and last not in in_link
        yield number, first, last, may_begin, may_end, opens_sentence, token == 0
