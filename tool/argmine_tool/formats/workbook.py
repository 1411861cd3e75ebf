"""Excel and OpenDocument workbooks. Each sheet is turned into the CSV that it would be saved as, and read as that."""

import csv
import io
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, repeat, starmap
from typing import Any

from argmine._support.files import MAX_FILE_BYTES
from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context, spreadsheet, worker

MAX_CELLS, MAX_CHARACTERS = 5_000_000, 50_000_000  # in a sheet, whose cells are counted as rows times columns
_TOO_LARGE = f"a sheet has more than the limit of {MAX_CELLS:,} cells or {MAX_CHARACTERS:,} characters; split it"
# Excel shows its two standard date formats in the order of the computer's locale, which the file does not record.
_STANDARD_DATES = dict.fromkeys(("mm-dd-yy", "m/d/yy"), "yyyy-mm-dd") | {"m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_TABLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text"))
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}

Sheets = Iterator[tuple[str, Iterator[list[str]]]]  # the name and the rows of each


def read(data: bytes, context: Context) -> list[Document]:
    """Read the sheet that the user named, or else the only one that has the text column."""
    if not data:
        raise InputError("it is empty")
    sheets = dict(worker.run(f"{__name__}:as_csv", data, "workbook"))
    if context.sheet:
        chosen = [name for name in sheets if name.casefold() == context.sheet.casefold()]
    else:
        filled = [name for name in sheets if sheets[name].strip()]
        chosen = [name for name in filled if spreadsheet.header_of(sheets[name], context.text_column)] or filled[:1]
        context.omitted["left out sheets without the text column"] += len(filled) - len(chosen)
    if len(chosen) != 1:
        problem = "several sheets have the text column" if chosen else f"it has no sheet {context.sheet or 'in use'}"
        raise InputError(f"{problem}; choose with --sheet (sheet=) among {', '.join(map(repr, chosen or sheets))}")
    return spreadsheet.read(sheets[chosen[0]], context)


def as_csv(data: bytes) -> Iterator[tuple[str, str]]:
    """Yield the name and the CSV of each sheet. This runs in the worker process."""
    if data.startswith(b"PK"):  # the content chooses the reader, since exports often have the wrong extension
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MB; split it")
        sheets = _ods(archive) if "content.xml" in archive.namelist() else _xlsx(data)
    else:
        sheets = _xls(data)
    return ((name, _csv(rows)) for name, rows in sheets)


def _csv(rows: Iterator[list[str]]) -> str:
    table: list[list[str]] = [[]]
    width = characters = 0
    for row in rows:
        while row and not row[-1]:
            row.pop()
        if row or table[-1]:  # one empty row stands for a run of them
            table.append(row)
        width, characters = max(width, len(row)), characters + sum(map(len, row))
        if len(table) * width > MAX_CELLS or characters > MAX_CHARACTERS:
            raise InputError(_TOO_LARGE)
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(row + [""] * (width - len(row)) for row in table[1:])
    return text.getvalue()


def _shown(value: Any, number_format: str, date1904: bool = False) -> str:
    """Spell a value as Excel shows it in a column that is wide enough."""
    from xlfmt import format_value

    if isinstance(value, bool):
        return str(value).upper()
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, timedelta):
        value /= timedelta(days=1)
    if number_format.lower() in ("general", "@"):
        return str(int(value)) if value % 1 == 0 and abs(value) < 2**63 else f"{value:.15G}"
    return str(format_value(value, _STANDARD_DATES.get(number_format, number_format), date1904=date1904))


def _xlsx(data: bytes) -> Sheets:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size, at which the rows would be cut
        yield sheet.title, ([unescape(_shown(cell.value, cell.number_format)) for cell in row] for row in sheet.rows)


def _xls(data: bytes) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    names = {xlrd.XL_CELL_BOOLEAN: {0: "FALSE", 1: "TRUE"}, xlrd.XL_CELL_ERROR: xlrd.error_text_from_code}

    def shown(cell: Any) -> str:
        number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General"
        value = names[cell.ctype][cell.value] if cell.ctype in names else cell.value
        return _shown(value, number_format, book.datemode)

    return ((sheet.name, (list(map(shown, row)) for row in sheet.get_rows())) for sheet in book.sheets())


def _ods(archive: zipfile.ZipFile) -> Sheets:
    """OpenDocument stores the text that each cell shows, and writes equal neighbours once, with their number."""
    from lxml.etree import iterparse

    def times(element: Any, attribute: str) -> int:
        return min(int(element.get(attribute, 1)), MAX_CELLS + 1)

    rows: list[tuple[list[str], int]] = []
    table, row = f"{_TABLE}table", f"{_TABLE}table-row"
    for _, element in iterparse(archive.open("content.xml"), tag=(table, row), resolve_entities=False):
        if element.tag == table:
            yield element.get(f"{_TABLE}name"), chain.from_iterable(starmap(repeat, rows))
            rows = []
            continue
        for space in element.iter(*_SPACES):
            space.text = _SPACES[space.tag] * times(space, f"{_TEXT}c")
        cells: list[str] = []
        column = 0
        for cell in element:
            count = times(cell, f"{_TABLE}number-columns-repeated")
            if text := "\n".join("".join(line.itertext()) for line in cell.iterchildren(f"{_TEXT}p")):
                cells += [""] * (column - len(cells)) + [text] * count
            column += count
        rows.append((cells, times(element, f"{_TABLE}number-rows-repeated") if cells else 1))
        element.clear()
