"""Word's .docx: the body as it would be printed with all tracked changes accepted, a paragraph to a line."""

import io
import posixpath
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from argmine._support.files import parse_xml
from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.formats import Context, check_markup
from argmine_tool.formats.typography import UNKNOWN, in_font, lowered, raised

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_PART_BYTES = 64 * 2**20  # of the unpacked XML that holds the text

Properties = dict[str, str]

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_POSITIONS = {"superscript": raised, "subscript": lowered}
_BACKGROUNDS = ("shd", "highlight", "rStyle")  # on which white text may be seen
_LEFT_OUT = {
    "sdtPr/{*}showingPlcHdr/../..": "prompts of empty form fields",
    "del": "tracked deletions",
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
    "oMath": "equations",
    "rt": "phonetic guides",
    "headerReference": "page headers",
    "footerReference": "page footers",
    "altChunk": "embedded documents",
}


def read(data: bytes, context: Context) -> list[Document]:
    """Read the body with its tables and text boxes, without hidden and struck-out text."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            main = _related(archive, "", "officeDocument") or "word/document.xml"
            body, styles = _part(archive, main), _part(archive, _related(archive, main, "styles"))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise InputError("it is not a zip archive: it is cut short, locked or an old .doc; save it as .docx") from error
    if body is None or _name(body) != "document":
        raise InputError("it is not a Word document; save it as .docx")
    _remove_unprinted(body, context.omitted)
    lines = _Paragraphs(styles, context.omitted).of(body)
    text = "\n".join(line for line in lines if line.strip())
    context.omitted[f"symbols that are not known, read as {UNKNOWN}"] += text.count(UNKNOWN)
    return [Document(context.name, text)]


def _part(archive: zipfile.ZipFile, name: str) -> "_Element | None":
    if name not in archive.namelist():
        return None
    if archive.getinfo(name).file_size > MAX_PART_BYTES:
        raise InputError(f"its text unpacks to more than the limit of {MAX_PART_BYTES >> 20} MB; split it")
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is not compressed as Word does it; save it as .docx")  # other methods unpack without bound
    with archive.open(name) as part:
        content = part.read(MAX_PART_BYTES)  # bounded, in case the stated size is false
    markup = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    check_markup(markup)
    return parse_xml(markup)


def _related(archive: zipfile.ZipFile, source: str, kind: str) -> str:
    """Find the name of a part by its kind, since producers name the parts differently."""
    folder, name = posixpath.split(source)
    relationships = _part(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
    for each in () if relationships is None else relationships:
        if each.get("Type", "").endswith(f"/{kind}"):
            return posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
    return ""


def _name(element: "_Element") -> str:
    """A tag without its namespace, which differs between the transitional and the strict format."""
    return element.tag.rpartition("}")[2]


def _value(element: "_Element", attribute: str = "val") -> str:
    return element.get(element.tag[: element.tag.find("}") + 1] + attribute, "")


def _remove_unprinted(body: "_Element", omitted: Counter[str]) -> None:
    for choice in list(body.iter("{*}Choice")):  # the same content follows in a form for older readers
        if (fallback := choice.getparent().find("{*}Fallback")) is not None:
            (fallback if choice.find(".//{*}t") is not None else choice).clear()
    for gone in [*body.iterfind(".//{*}trPr/{*}del/../.."), *body.iter("{*}moveFrom")]:  # a deleted row, or moved text
        gone.clear()
    for path, what in _LEFT_OUT.items():
        for element in body.findall(f".//{{*}}{path}"):
            omitted[f"left out {what}"] += 1
            if _value(element, "customMarkFollows") in ("1", "true"):
                element.getparent().clear()
            element.clear()


class _Paragraphs:
    """Reads paragraphs under a document's styles."""

    def __init__(self, styles: "_Element | None", omitted: Counter[str]) -> None:
        self.styles = {} if styles is None else {_value(each, "styleId"): each for each in styles.iter("{*}style")}
        self.omitted = omitted
        self.of_style = cache(self._of_style)
        self.fields: list[str] = []  # for each open field, `begin` while its code runs, then `separate`

    def of(self, body: "_Element") -> Iterator[str]:
        """Yield the text of each paragraph. One whose mark is deleted or hidden runs on into the next."""
        pieces: list[tuple[str, str]] = []
        white_page = body.find("{*}body") if body.find("{*}background") is None else None
        runs = defaultdict(list)  # by their nearest paragraph, since a text box has paragraphs inside another
        for run in body.iter("{*}r"):
            runs[next(run.iterancestors("{*}p"), None)].append(run)
        for paragraph in body.iter("{*}p"):
            settings = _properties(paragraph.find("{*}pPr"))
            inherited = self.of_style(settings.get("pStyle", ""))
            is_on_paper = paragraph.getparent() is white_page and settings.keys().isdisjoint(("shd", "pStyle"))
            for run in runs[paragraph]:
                own = _properties(run.find("{*}rPr"))
                if is_on_paper and own.get("color", "").upper() == "FFFFFF" and own.keys().isdisjoint(_BACKGROUNDS):
                    own["vanish"] = "on"
                properties = inherited | self.of_style(own.get("rStyle", "")) | own
                pieces.append((properties.get("vertAlign", ""), self._text(run, properties)))
            mark = _properties(paragraph.find("{*}pPr/{*}rPr")) if "rPr" in settings else {}
            runs_on = any(_is_on(mark, name) for name in ("del", "moveFrom", "vanish"))
            ends_cell = paragraph.getnext() is None or _name(paragraph.getnext()) in ("tbl", "sectPr")
            if not (runs_on or settings.get("framePr") == "drop") or ends_cell:
                yield _joined(pieces)
                pieces = []
        yield _joined(pieces)

    def _of_style(self, name: str) -> Properties:
        """Collect the properties of runs from a style and those that it is based on."""
        properties: Properties = {}
        passed = set()
        while name in self.styles and name not in passed:
            passed.add(name)
            properties = _properties(self.styles[name].find("{*}rPr")) | properties
            name = _properties(self.styles[name]).get("basedOn", "")
        return properties

    def _text(self, run: "_Element", properties: Properties) -> str:
        text = ""
        for part in run:
            if (name := _name(part)) == "fldChar":
                kind = _value(part, "fldCharType")
                self.fields[len(self.fields) - (kind != "begin") :] = [] if kind == "end" else [kind]
            elif "begin" in self.fields[-9:]:
                continue
            elif name == "t":
                text += in_font(part.text or "", properties.get("rFonts", ""))
            elif name == "sym":
                text += _symbol(_value(part, "char"), _value(part, "font"))
            else:
                text += _CHARACTERS.get(name, "")
        for names, what in ((("vanish",), "hidden text"), (("strike", "dstrike"), "struck-out text")):
            if any(_is_on(properties, name) for name in names):
                self.omitted[f"left out words of {what}"] += len(text.split())
                return ""
        return text


def _properties(element: "_Element | None") -> Properties:
    """Map the names of an element's children to their values."""
    attributes = {"rFonts": "ascii", "framePr": "dropCap"}
    children = () if element is None else element
    return {(name := _name(child)): _value(child, attributes.get(name, "val")) for child in children}


def _is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "off") not in ("off", "false", "0")


def _symbol(code: str, font: str) -> str:
    try:
        character = in_font(chr(int(code, 16)), font)
    except (ValueError, OverflowError):
        return UNKNOWN
    return character if character.isprintable() else UNKNOWN


def _joined(pieces: list[tuple[str, str]]) -> str:
    """Join the texts of runs, each given with its vertical position."""
    groups = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return "".join(_POSITIONS.get(position, str)("".join(text for _, text in group)) for position, group in groups)
