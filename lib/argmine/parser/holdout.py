"""Which documents a training learns from, and which it is judged by."""

import hashlib
from collections.abc import Sequence

from argmine.document import Document
from argmine.errors import InputError, notify
from argmine.metrics.pairing import squeezed

DEVELOPMENT_SHARE = 0.1
_FEWEST_TEXTS = 5


def divide(
    documents: Sequence[Document], development: Sequence[Document] | None
) -> tuple[list[Document], list[Document]]:
    """The training and the development documents, which share no text. If none are given, a tenth is held out."""
    documents = _annotated(documents, "training")
    if development is None:
        # By a digest of the text, so that copies stay together and the files' names and order do not matter.
        texts = sorted({_digest(document) for document in documents})
        if len(texts) < _FEWEST_TEXTS:
            notify(f"{len(texts)} text(s) are too few to hold any out, so there will be no scores")
            return documents, []
        held_out = set(texts[: max(1, round(DEVELOPMENT_SHARE * len(texts)))])
        development = [each for each in documents if _digest(each) in held_out]
        return [each for each in documents if _digest(each) not in held_out], development
    development = _annotated(development, "development") if development else []
    held_out = set(map(_digest, development))
    training = [each for each in documents if _digest(each) not in held_out]
    if not training:
        raise InputError("every training text is among the development texts too; give other ones, or none")
    if shared := len(documents) - len(training):
        notify(f"{shared:,} training document(s) have the text of a development document, and are left out")
    return training, development


def _annotated(documents: Sequence[Document], part: str) -> list[Document]:
    """A text that nobody has annotated yet would teach that it holds no argument."""
    kept = [document for document in documents if document.explicit]
    if not kept:
        raise InputError(f"no {part} document has a component in its text; are the annotation files beside the texts?")
    if bare := [document.id for document in documents if not document.explicit]:
        named = ", ".join(bare[:5]) + ", ..." * (len(bare) > 5)
        notify(f"{len(bare):,} {part} document(s) have no component in their text, and are left out: {named}")
    return kept


def _digest(document: Document) -> bytes:
    return hashlib.sha256(squeezed(document.text).encode()).digest()
