"""The table of formats. A new format is a module in `argmine_tool.formats` and a row of `FORMATS`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from argmine.corpora.readers import aml, arggraph, cdcp
from argmine.document import Document
from argmine_tool.formats import (
    Context,
    aif,
    brat,
    conll,
    csv_tables,
    native,
    pdf,
    plain,
    records,
    spreadsheet,
    webanno,
    webpage,
    word,
    workbook,
    xaif,
)
from argmine_tool.formats.locate import Locator
from argmine_tool.io.files import InputFile
from argmine_tool.view.html import page
from argmine_tool.view.svg import svg


@dataclass(frozen=True)
class Format:
    """How one format is read and written.

    Attributes
    ----------
    name : str
        What ``--to`` calls it.
    suffixes : str
        Its extensions, separated by spaces. The first is the one that is written.
    read, write : callable, optional
        The reader and the writer, as `argmine_tool.formats` describes them.
    load : callable
        The method of `InputFile` that gives the reader its content. All formats of one extension must name the same.
    recognise : callable, optional
        Tells by the content whether a file is of this format. A format without it gets the files that no other claims.
    annotated : bool
        Whether a file with its extension is taken to hold argument graphs when a folder is sorted out.
    text_beside : bool
        Whether a document's text stands in a ``.txt`` file of the same name.
    joins : bool
        Whether a file may hold several documents, one after another.
    collections : mapping of str to callable
        For a format that puts all documents into one file: the name and the writer of each file that a folder gets.
        These writers, and `write`, take the list of documents.
    takes_labels : bool
        Whether `write` takes ``labels``, the user's map of relation labels.
    """

    name: str
    suffixes: str
    read: Callable[[Any, Context], Iterable[Document]] | None = None
    write: Callable[..., str] | None = None
    load: Callable[[InputFile], Any] = InputFile.text
    recognise: Callable[[Any], bool] | None = None
    annotated: bool = True
    text_beside: bool = False
    joins: bool = False
    collections: Mapping[str, Callable[..., str]] = field(default_factory=dict)
    takes_labels: bool = False


def _read_aml(root: Any, context: Context) -> list[Document]:
    locator = cache(Locator)
    return aml.read(root, context, lambda text, words, near: locator(text).occurrences(words, near))


def _page(documents: Sequence[Document], omitted: Counter[str]) -> str:
    return page(documents)


def _drawing(document: Document, omitted: Counter[str]) -> str:
    omitted["texts outside the components"] += 1
    return svg(document)


JSON = InputFile.json_values
_JSON_SUFFIXES = ".json .jsonl .ndjson .ann.json"
_TABLES = {"components.csv": csv_tables.write, "relations.csv": csv_tables.write_relations}
FORMATS = (
    Format("json", _JSON_SUFFIXES, native.read, native.write, JSON, native.recognise, joins=True),
    Format("brat", ".ann", brat.read, brat.write, text_beside=True),
    Format("aif", _JSON_SUFFIXES, aif.read, aif.write, JSON, aif.recognise, text_beside=True, takes_labels=True),
    Format("xaif", _JSON_SUFFIXES, xaif.read, xaif.write, JSON, xaif.recognise, joins=True, takes_labels=True),
    Format("cdcp", _JSON_SUFFIXES, cdcp.read, load=JSON, recognise=cdcp.recognise),
    Format("records", _JSON_SUFFIXES, records.read, load=JSON, recognise=records.recognise),
    Format("conll", ".conll .abs .bio .iob", conll.read, conll.write, joins=True),
    Format("aml", ".aml .xml", _read_aml, load=InputFile.xml, recognise=aml.recognise),
    Format("arggraph", ".xml .aml", arggraph.read, load=InputFile.xml, recognise=arggraph.recognise),
    Format("webanno", ".tsv", webanno.read, recognise=webanno.recognise),
    Format("conll", ".tsv .txt", conll.read, recognise=conll.recognise),
    Format("text", ".txt .md", plain.read, annotated=False),
    Format("docx", ".docx", word.read, load=InputFile.bytes, annotated=False),
    Format("pdf", ".pdf", pdf.read, load=InputFile.bytes, annotated=False),
    Format("csv", ".csv .tsv", spreadsheet.read, csv_tables.write, annotated=False, collections=_TABLES),
    Format("workbook", ".xlsx .xlsm .xls .ods", workbook.read, load=InputFile.bytes, annotated=False),
    Format("html", ".html .htm", webpage.read, _page, annotated=False, collections={"index.html": _page}),
    Format("svg", ".svg", write=_drawing),
)

WRITERS = {format.name: format for format in FORMATS if format.write}
_READABLE = sorted((format for format in FORMATS if format.read), key=lambda format: format.recognise is None)
READERS = {
    suffix: [other for other in _READABLE if suffix in other.suffixes.split()]
    for format in FORMATS
    if format.read
    for suffix in format.suffixes.split()
}
# The extensions of files whose neighbour, a .txt of the same name, is their text. The microtexts' XML has a copy there.
HAVE_A_TEXT = {".ann.json", ".xml", *(format.suffixes.split()[0] for format in FORMATS if format.text_beside)}
