"""CSV and TSV: texts are read from one column, and the other columns become metadata."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from argmine.corpora.readers import error_at
from argmine.document import Document, squeezed
from argmine.errors import InputError
from argmine_tool.formats import Context, lines_of
from argmine_tool.formats.csv_tables import HEADERS

_ROWS_ABOVE_HEADER = 50
_NO_SEPARATOR = "\0"  # for a table of one column; no file that is read holds it
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*([AP]M)?", re.IGNORECASE)
_QUALTRICS_ID = '{"ImportId"'  # begins each cell of its third header row
_SURVEYMONKEY_KINDS = ("open-ended response", "response")  # stand in its second header row


class _Header(NamedTuple):
    """A row that names the columns, with the numbers of lines before it and up to its end."""

    separator: str
    columns: list[str]
    start: int
    end: int


def read(text: str, context: Context) -> list[Document]:
    """Read a document from each row under the header."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    wanted, omitted = _name(context.text_column), context.omitted
    separator, columns, start, end = _header(text, wanted)
    if repeated := [column for column, uses in Counter(columns).items() if column and uses > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; rename one")
    omitted["left out lines above the header"] += sum(
        bool(re.search(r"\w", line)) for line in islice(lines_of(text), start)
    )
    rows = []
    for line, row in _rows(text, separator, end, len(columns)):
        if any(cell.strip() for cell in row[len(columns) :]):
            raise error_at(line, f"the row has more cells than the header; quote a text with {separator!r}")
        filled = [(column, cell.strip()) for column, cell in zip(columns, row, strict=False) if cell.strip()]
        cells = {column: cell for column, cell in filled if column}
        omitted["left out cells of columns without a name"] += len(filled) - len(cells)
        if cells and list(cells.values()) != ["```"]:  # which closes a table that was copied from Markdown
            rows.append(cells)
    records = [row for row in rows[_further_header_rows(rows, wanted) :] if not _repeats_header(row)]
    omitted["left out further header rows"] += len(rows) - len(records)

    documents = []
    for number, cells in enumerate(records, 1):
        if words := cells.pop(wanted, ""):
            documents.append(Document(cells.pop("id", f"{context.name}-{number}"), words, metadata=cells))
    omitted["left out rows without a text"] += len(records) - len(documents)
    if not documents:
        raise InputError("there is no row under the header with a text")
    return documents


def _name(cell: str) -> str:
    """Spell a column's name in lower case and on one line."""
    return " ".join(cell.lower().split())


def _header(text: str, wanted: str) -> _Header:
    """Find the first row that names the wanted column, under the separator that makes that row widest."""
    headers = [header for each in (_NO_SEPARATOR, *"\t,;|") if (header := _header_with(text, each, wanted))]
    if not headers:
        first_line = next(lines_of(text.lstrip()), "").strip()[:200]
        raise InputError(
            f"no header row has a column named {wanted!r}; name the column of texts with --text-column (text_column=). "
            f"The first line is {first_line!r}"
        )
    # A lone word may have been a title, so any header of several columns comes before it.
    return min(headers, key=lambda header: (len(header.columns) == 1, header.start, -len(header.columns)))


def _header_with(text: str, separator: str, wanted: str) -> _Header | None:
    lines = list(islice(lines_of(text), 2 * _ROWS_ABOVE_HEADER))
    above: list[list[str]] = []
    for start in range(min(len(lines), _ROWS_ABOVE_HEADER)):  # from each line, as a title may leave a quote open
        rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        columns = list(map(_name, next(rows, [])))
        if " ".join(columns).startswith(HEADERS):
            raise InputError("it is argmine's table of components or relations, which lacks the full texts")
        if wanted in columns:
            end = start + rows.line_num
            labels_of_qualtrics = "".join(next(rows, [])).startswith(_QUALTRICS_ID)
            is_header = labels_of_qualtrics or not _is_record(columns, above)
            return _Header(separator, columns, start, end) if is_header else None
        above.append([cell for cell in columns if cell])
    return None


def _is_record(row: list[str], above: list[list[str]]) -> bool:
    """Tell whether a row that holds the wanted name is data: a row above is as wide, and likelier to be the header."""
    width = max(2, sum(map(bool, row)))
    if not any(len(each) >= width and _are_names(each) for each in above):
        return False
    return not _are_names(row) or (len(above[-1]) > 1 and "id" not in row)


def _are_names(row: list[str]) -> bool:
    return not any(_NUMBER_OR_DATE.fullmatch(cell) or (" " in cell and cell.endswith((".", "!"))) for cell in row)


def _further_header_rows(rows: list[dict[str, str]], wanted: str) -> int:
    """Count the rows in which a survey's export gives the wording or the kind of each question."""
    for count, row in enumerate(rows[:2], 1):
        if all(cell.startswith(_QUALTRICS_ID) for cell in row.values()):
            return count
    if len(rows) < 2:
        return 0
    first, others = rows[0], rows[1 : _ROWS_ABOVE_HEADER + 1]
    numeric = [name for name in others[0] if all(_NUMBER_OR_DATE.fullmatch(row.get(name, "")) for row in others)]
    if any(first.get(name, "")[:1].isdigit() or _NUMBER_OR_DATE.fullmatch(first.get(name, "")) for name in numeric):
        return 0
    labels = {first[name] for name in numeric if name in first}  # a set, since a respondent may write n/a throughout
    # A ticked box may be exported as its column's name, so the name counts only above other values.
    names = [name for name, cell in first.items() if squeezed(cell).lower() == squeezed(name)]
    spells_a_name = any(all(row.get(name, first[name]) != first[name] for row in others) for name in names)
    asks_a_question = bool(labels) and first.get(wanted, "").endswith("?")
    is_kind = _name(first.get(wanted, "")) in _SURVEYMONKEY_KINDS
    return int(len(labels) > 1 or spells_a_name or asks_a_question or is_kind)


def _repeats_header(row: dict[str, str]) -> bool:
    """Joining two exports leaves the second one's header rows among the records."""
    return all(_name(cell) == name or cell.startswith(_QUALTRICS_ID) for name, cell in row.items())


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
