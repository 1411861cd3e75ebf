"""From documents to what the models read: paragraphs, tagged sentences, and passages of component features."""

from argmine.text.annotation import Token, annotate
from argmine.text.passages import Passage, passages
from argmine.text.sentences import Sentence, sentences

__all__ = ["Passage", "Sentence", "Token", "annotate", "passages", "sentences"]
