"""Example texts: our own, and model-written. Those of the figures have the structure of the papers' examples."""

from argmine import corpora
from argmine._support.files import in_memory
from argmine.corpora.bundled import marked_up
from argmine.corpora.readers import Context, aml
from argmine.document import Document
from argmine.errors import InputError

_AML = """<ARG>
<TEXT>Surely the footbridge must be rebuilt. It is the only safe way to the school, and its beams are rotten.</TEXT>
<AU>
  <PROP identifier="A" missing="no"><PROPTEXT offset="7">the footbridge must be rebuilt</PROPTEXT></PROP>
  <LA>
    <AU><PROP identifier="B" missing="no">
      <PROPTEXT offset="39">It is the only safe way to the school, and its beams are rotten</PROPTEXT></PROP></AU>
    <AU><PROP identifier="C" missing="yes">
      <PROPTEXT offset="-1">If the only safe way to a school is rotten, it must be rebuilt</PROPTEXT></PROP></AU>
  </LA>
</AU>
</ARG>"""

_PARAGRAPH = (
    "First, [C+ a night bus would be good for the people who work late]. In addition, [P+1 it makes the way home "
    "safer]. Usually, [P+2 the streets behind the station are unlit] and [P+2 with a bus to the door nobody would have "
    "to walk along them alone]."
)

ESSAY = """Should schools start later?
Most schools ring the first bell at eight. In my opinion, the school day should begin an hour later.
First of all, rested pupils learn more. Teenagers rarely fall asleep before eleven, and a tired brain forgets \
what it has just been told.
Admittedly, a later start would trouble working parents, because many of them leave home at seven. However, a \
breakfast club can look after the children who come early.
In conclusion, I believe that schools ought to open their doors later.
"""


def rooney_example(choice: str = "") -> Document:
    """A conclusion with two linked premises, one of them implicit; or the document that `corpus:id` names."""
    return _chosen(choice) if choice else aml.read(in_memory("example.aml", _AML.encode()).xml(), Context("example"))[0]


def potash_example(choice: str = "") -> Document:
    """Four components that decode as (1, 1, 2, 2); or the document that `corpus:id` names."""
    return _chosen(choice) if choice else marked_up("example", _PARAGRAPH)


def _chosen(choice: str) -> Document:
    corpus, _, name = choice.partition(":")
    documents = {document.id: document for document in corpora.load(corpus)}
    if name not in documents:
        raise InputError(
            f"document={choice!r}, but it must be a corpus and one of its ids, like {corpus}:{min(documents)}"
        )
    return documents[name]
