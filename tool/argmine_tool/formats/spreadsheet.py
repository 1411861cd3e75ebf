"""CSV and TSV: texts are read from one column, and the other columns become metadata."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from argmine.corpora.readers import error_at
from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context, lines_of
from argmine_tool.formats.csv_tables import HEADERS

_ROWS_ABOVE_HEADER = 50
_NO_SEPARATOR = "\0"  # for a table of one column; no file that is read holds it


def read(text: str, context: Context) -> list[Document]:
    """Read a document from each row under the header."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    wanted, omitted = context.text_column.strip().lower(), context.omitted
    separator, above, columns = _header(text, wanted)
    if repeated := [column for column, uses in Counter(columns).items() if column and uses > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; rename one")
    omitted["left out lines above the header"] += sum(
        bool(re.search(r"\w", line)) for line in islice(lines_of(text), above)
    )
    documents, number = [], 0
    for line, row in _rows(text, separator, above + 1, len(columns)):
        if any(cell.strip() for cell in row[len(columns) :]):
            raise error_at(line, f"the row has more cells than the header; quote a text with {separator!r}")
        filled = [(column, cell.strip()) for column, cell in zip(columns, row, strict=False) if cell.strip()]
        cells = {column: cell for column, cell in filled if column}
        omitted["left out cells of columns without a name"] += len(filled) - len(cells)
        number += bool(cells)
        if words := cells.pop(wanted, ""):
            identifier = cells.pop("id", f"{context.name}-{number}")
            documents.append(Document(identifier, words, metadata=dict(cells)))
        elif cells:
            omitted["left out rows without a text"] += 1
    if not documents:
        raise InputError("there is no row under the header with a text")
    return documents


def _header(text: str, wanted: str) -> tuple[str, int, list[str]]:
    """Return the separator that gives the widest header, the number of lines above that header, and its columns."""
    headers = []
    for above, line in enumerate(islice(lines_of(text), _ROWS_ABOVE_HEADER)):
        for separator in (_NO_SEPARATOR, *"\t,;|"):
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                columns = [cell.strip().lower() for cell in cells]
                if " ".join(columns).startswith(HEADERS):
                    raise InputError("it is argmine's table of components or relations, which lacks the full texts")
                if wanted in columns:
                    headers.append((separator, above, columns))
        if headers and len(headers[-1][2]) > 1:  # a lone word may have been a title
            break
    if not headers:
        first_line = next(lines_of(text.lstrip()), "").strip()[:200]
        raise InputError(
            f"no header row has a column named {wanted!r}; name the column of texts with --text-column (text_column=). "
            f"The first line is {first_line!r}"
        )
    return max(headers, key=lambda header: (len(header[2]), -header[1]))


def _rows(text: str, separator: str, skipped: int, width: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row under the header with the number of its last line."""

    def body() -> Iterator[str]:
        return islice(lines_of(text), skipped, None)

    # In TSV a quotation mark is a character like any other, though spreadsheets do quote cells. So where every line
    # is a whole row, a mark cannot join two of them.
    if separator == "\t" and all(line.count("\t") == width - 1 for line in body() if line.strip()):
        for number, line in enumerate(body(), skipped + 1):
            yield number, [_unquoted(cell.strip()) for cell in line.split("\t")]
        return
    rows = csv.reader(body(), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        for row in rows:
            if separator == "\t" and any(re.search(r"[\r\n][^\t\r\n]*\t", cell) for cell in row):
                raise csv.Error("a quoted cell seems to run over other rows")
            yield skipped + rows.line_num, row
    except csv.Error as error:
        message = f"a quotation mark is not closed, or stands loose in a cell ({error})"
        raise error_at(skipped + rows.line_num, message) from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]++|"")*+"', cell) else cell
