"""CSV and TSV: finds the header among titles and a survey's further header rows, and makes a record of each row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, islice, zip_longest
from typing import NamedTuple
from unicodedata import normalize

from argmine.corpora.readers import error_at
from argmine.document import Document, squeezed
from argmine.errors import InputError
from argmine_tool.formats import Context, lines_of, records
from argmine_tool.formats.csv_tables import HEADERS
from argmine_tool.formats.records import Record, field_name

_ROWS_ABOVE_HEADER = 50
_NO_SEPARATOR = "\0"  # for a table of one column; no file that is read holds it
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*([AP]M)?", re.IGNORECASE)
_QUALTRICS_ID = '{"ImportId"'  # begins each cell of its third header row
_SURVEYMONKEY_KINDS = {"open-ended response", "response"}  # stand in its second header row


class _Column(NamedTuple):
    """A column's cell in the header and, if a question has several columns, its choice in the second header row."""

    question: str
    label: str = ""

    @property
    def name(self) -> str:
        parts = (self.question, "" if self.label in _SURVEYMONKEY_KINDS else self.label)
        return " - ".join(filter(None, parts))


class _Header(NamedTuple):
    """The columns of a table, with the numbers of lines before the header and up to its end."""

    separator: str
    columns: list[_Column]
    start: int
    end: int


def read(text: str, context: Context) -> list[Document]:
    """Read a document from each row under the header."""
    wanted, omitted = field_name(context.text_column), context.omitted
    if not (header := header_of(text, wanted)):
        raise InputError(
            f"no header row has a column named {wanted!r}; name the column of texts with --text-column (text_column=). "
            f"The first line is {next(lines_of(text.lstrip()), '').strip()[:200]!r}"
        )
    separator, columns, start, end = header
    named = [each.name for each in columns if wanted == each.name]
    if len(matches := named or [each.name for each in columns if wanted in each]) > 1:
        raise InputError(f"several columns are named {wanted!r}; give one's full name, or rename it: {matches}")
    titles = [line for line in islice(lines_of(text), start) if re.search(r"\w", line)]
    omitted["left out lines above the header"] += len(titles)
    keys, rows = list(_distinct([column.name for column in columns])), []
    for line, row in _rows(text, separator, end, len(columns)):
        if any(cell.strip() for cell in row[len(columns) :]):
            raise error_at(line, f"the row has more cells than the header; quote a text with {separator!r}")
        filled = [(key, cell.strip()) for key, cell in zip(keys, row, strict=False) if cell.strip()]
        record = {key: cell for key, cell in filled if key}
        omitted["left out cells of columns without a name"] += len(filled) - len(record)
        if record and list(record.values()) != ["```"]:  # which closes a table that was copied from Markdown
            rows.append(record)
    by_key = dict(zip(keys, columns, strict=True))
    answers = [row for row in rows[_further_header_rows(rows, matches[0]) :] if not _repeats_header(row, by_key)]
    omitted["left out further header rows"] += len(rows) - len(answers)
    if documents := records.documents((_with_choices(row, by_key, matches[0]) for row in answers), matches[0], context):
        return documents
    raise InputError("there is no row under the header with a text")


def header_of(text: str, text_column: str) -> _Header | None:
    """Find the first row that names the text column, under the separator that makes that row widest."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = list(islice(lines_of(text), 10 * _ROWS_ABOVE_HEADER))
    headers = filter(None, (_header_with(lines, each, field_name(text_column)) for each in (_NO_SEPARATOR, *"\t,;|")))
    # A lone word may have been a title, so any header of several columns comes before it.
    return min(headers, key=lambda header: (len(header.columns) == 1, header.start, -len(header.columns)), default=None)


def _header_with(lines: list[str], separator: str, wanted: str) -> _Header | None:
    above: list[list[str]] = []
    for start in range(min(len(lines), _ROWS_ABOVE_HEADER)):  # from each line, as a title may leave a quote open
        rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        names, end = list(map(field_name, next(rows))), start + rows.line_num
        if " ".join(names).startswith(HEADERS):
            raise InputError("it is argmine's table of components or relations, which lacks the full texts")
        second, columns = next(rows, []), list(map(_Column, names))
        if _labels_choices(names, labels := list(map(field_name, second))):
            names += [""] * (len(labels) - len(names))
            questions: Iterator[str] = accumulate(names, lambda left, name: name or left)
            columns = [_Column(*pair) for pair in zip_longest(questions, labels, fillvalue="")]
            end = start + rows.line_num
        if any(wanted in (*column, column.name) for column in columns):
            if _is_record(names, above) and not "".join(second).startswith(_QUALTRICS_ID):
                cells = islice(chain([names, second], rows), _ROWS_ABOVE_HEADER)
                table = [{key: cell for key, cell in zip(above[-1], row, strict=False) if cell} for row in cells]
                code = dict(zip(names, above[-1], strict=False)).get(wanted, "")
                if not (any(above[-1]) and _further_header_rows(table, code)):  # else these are the codes' wordings
                    return None
            _check_order(names, columns)
            return _Header(separator, columns, start, end)
        above.append(names)
    return None


def _labels_choices(names: list[str], labels: list[str]) -> bool:
    """Tell whether a row is a second header, which gives each question's kind or the choices of its columns."""
    if sum(map(bool, names)) < 2 or not any(labels) or labels[0][:1].isdigit():
        return False
    if "open-ended response" in labels or set(labels) <= {"", "response"}:
        return True
    labels_unnamed = bool(names[0]) and any(label and not name for name, label in zip_longest(names, labels))
    has_no_respondent = not labels[0] and not any(label.endswith(".") for label in labels)
    return labels_unnamed and ("response" in labels or has_no_respondent)


def _check_order(names: list[str], columns: list[_Column]) -> None:
    """Refuse a choice with no question above it, if the question to its left may not be its own."""
    kinds = {"": "i", "open-ended response": "o", "response": "r"}  # c is a question's named choice, and + another
    layout = "".join(
        kinds.get(label, "c") if name else "+" * bool(label) for name, (_, label) in zip(names, columns, strict=True)
    )
    # No export has a further choice first or after a text, ids only at the end, or a question above its last choice.
    if re.search(r"^\+|o\+|^[^i].*\+(.*i|c(?!\+))", layout):
        raise InputError(
            "its columns seem to have been moved, so a choice in the second header row may have lost its question; "
            "restore the order of the export, or write the question above each of its columns"
        )


def _is_record(row: list[str], above: list[list[str]]) -> bool:
    """Tell whether a row that holds the wanted name is data: a row above is as wide, and likelier to be the header."""
    width = max(2, sum(map(bool, row)))
    if not any(sum(map(bool, each)) >= width and _are_names(each) for each in above):
        return False
    return not _are_names(row) or (sum(map(bool, above[-1])) > 1 and "id" not in row)


def _are_names(row: list[str]) -> bool:
    return not any(_NUMBER_OR_DATE.fullmatch(cell) or (" " in cell and cell.endswith((".", "!"))) for cell in row)


def _distinct(names: list[str]) -> Iterator[str]:
    """Number the repeats of a name, as in ``other (2)``."""
    uses: Counter[str] = Counter()
    taken = set(names)
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})" in taken:
            uses[name] += 1
        yield f"{name} ({uses[name]})" if name and uses[name] > 1 else name


def _with_choices(row: Record, columns: dict[str, _Column], text_key: str) -> Record:
    """Gather the ticked choices of each question under its name. A ticked cell repeats the label of its column."""
    record: Record = {}
    for key, cell in row.items():
        question, label = columns[key]
        is_ticked = label and normalize("NFKC", field_name(cell)).rstrip(".") == normalize("NFKC", label).rstrip(".")
        if is_ticked and text_key not in (question, key):
            key = question
        record[key] = f"{record[key]}; {cell}" if key in record else cell
    return record


def _further_header_rows(rows: list[Record], wanted: str) -> int:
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
    is_kind = field_name(first.get(wanted, "")) in _SURVEYMONKEY_KINDS
    return int(len(labels) > 1 or spells_a_name or asks_a_question or is_kind)


def _repeats_header(row: Record, columns: dict[str, _Column]) -> bool:
    """Joining two exports leaves the second one's header rows among the records."""
    return all(field_name(cell) in columns[key] or cell.startswith(_QUALTRICS_ID) for key, cell in row.items())


def _rows(text: str, separator: str, skipped: int, width: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row under the header with the number of its last line."""
    body = list(islice(lines_of(text), skipped, None))
    # In TSV a quotation mark is a character like any other, though spreadsheets do quote cells. So where every line
    # is a whole row, a mark cannot join two of them.
    if separator == "\t" and all(line.count("\t") == width - 1 for line in body if line.strip()):
        for number, line in enumerate(body, skipped + 1):
            yield number, [_unquoted(cell.strip()) for cell in line.split("\t")]
        return
    rows = csv.reader(body, delimiter=separator, strict=True, skipinitialspace=True)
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
