"""The characters of a page and their places as PDFium finds them, without those that a reader does not see."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_int, c_uint, create_string_buffer
from itertools import accumulate
from statistics import mode
from typing import Any, NamedTuple

from pypdfium2 import PdfDocument, PdfPage, PdfTextPage, raw

from argmine.errors import InputError
from argmine_tool.formats.pdf.runs import Page, Run, runs_of
from argmine_tool.formats.worker import timed

MAX_CHARACTERS = 5_000_000
_LINE_END_HYPHEN = 2  # PDFium's code for it
# Where TeX's bitmap fonts, which do not name their characters, have their ligatures.
_TEX_LIGATURES = {first + n: text for first in (11, 27) for n, text in enumerate(["ff", "fi", "fl", "ffi", "ffl"])}

Box = tuple[float, float, float, float]  # left, bottom, right, top


class _Style(NamedTuple):
    """What all characters of one text object share."""

    size: float
    degrees: int
    font: str
    is_white: bool
    is_unpainted: bool


class _Glyph(NamedTuple):
    """A character with its box and its origin, on the page as it is stored."""

    text: str
    box: Box
    x: float
    y: float
    after_space: bool
    style: _Style


def pages(data: bytes) -> Iterator[Page]:
    """Yield what is found on each page. This runs in the worker process."""
    with PdfDocument(data) as document:
        counts = accumulate(page.get_textpage().count_chars() for page in timed(document))
        if any(count > MAX_CHARACTERS for count in counts):
            raise InputError(f"it has more than the limit of {MAX_CHARACTERS:,} characters; split it")
        yield from map(_read_page, timed(document))


def _read_page(page: PdfPage) -> Page:
    """Find the runs of a page, turned upright."""
    counts: Counter[str] = Counter()
    glyphs = list(_glyphs(page.get_textpage(), counts))
    upright = mode([glyph.style.degrees for glyph in glyphs] or [0])
    cosine, sine = math.cos(math.radians(upright)), math.sin(math.radians(upright))
    left, bottom, right, top = page.get_bbox()
    objects = (each for each in page.get_objects(max_depth=1) if each.type != raw.FPDF_PAGEOBJ_TEXT)
    drawings = [each.get_bounds() for each in objects if not _is_white(each.raw)]
    strikes = _strikes(drawings, glyphs) if upright == 0 else {}
    is_scan = 2 * sum(glyph.style.is_unpainted for glyph in glyphs) > len(glyphs)  # under an invisible layer from OCR

    def reason_to_drop(glyph: _Glyph) -> str | None:
        x, y, style = (glyph.box[0] + glyph.box[2]) / 2, glyph.y, glyph.style
        if abs((style.degrees - upright + 180) % 360 - 180) > 10:
            return "at an angle to the text, as in a stamp"
        if not (left <= x <= right and bottom <= y <= top) or (style.is_unpainted and not is_scan):
            return "that are hidden"
        if style.is_white and not any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in drawings):
            return "that are hidden"
        return "that are struck out" if any(start < x < end for start, end in strikes.get(round(y), ())) else None

    kept, after_space = [], False
    for glyph in glyphs:
        after_space |= glyph.after_space
        if reason := reason_to_drop(glyph):
            counts[f"left out characters {reason}"] += 1
            continue
        ends = [x * cosine + y * sine for x in glyph.box[::2] for y in glyph.box[1::2]] if upright else glyph.box[::2]
        baseline, style = glyph.y * cosine - glyph.x * sine, glyph.style
        kept.append(Run(glyph.text, min(ends), max(ends), baseline, style.size, style.font, after_space))
        after_space = False
    heights = [y * cosine - x * sine for x in (left, right) for y in (bottom, top)]
    is_garbled = counts.pop("unnamed", 0) > len(kept) / 50
    return Page(runs_of(kept), min(heights), max(heights), is_garbled, counts)


def _glyphs(page: PdfTextPage, counts: Counter[str]) -> Iterator[_Glyph]:
    """Yield each character but the spaces."""
    text, box, x, y = page.raw, raw.FS_RECTF(), c_double(), c_double()
    styles: dict[bytes, _Style] = {}
    after_space = False
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        character = "-" if code == _LINE_END_HYPHEN else chr(min(code, sys.maxunicode))
        if raw.FPDFText_HasUnicodeMapError(text, index) == 1:
            counts["unnamed"] += 1
            character = _TEX_LIGATURES.get(code, character)
        if character.isspace():
            after_space |= character not in "\r\n"
            continue
        if (key := bytes(owner := raw.FPDFText_GetTextObject(text, index))) not in styles:
            styles[key] = _style(text, index, owner)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        style, height = styles[key], y.value
        if character.isdecimal() and style.degrees == 0:  # a font may have raised and lowered forms of its digits
            _, foot, _, head = page.get_charbox(index)
            if foot - height > 0.25 * style.size or 0 < head - height < 0.35 * style.size:
                style, height = style._replace(size=round(0.7 * style.size, 1)), foot
        if style.size:
            yield _Glyph(character, (box.left, box.bottom, box.right, box.top), x.value, height, after_space, style)
        after_space = False


def _style(text: Any, index: int, owner: Any) -> _Style:
    matrix, name = raw.FS_MATRIX(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = round(abs(raw.FPDFText_GetFontSize(text, index)) * scale, 1)
    degrees = round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360
    mode = raw.FPDFTextObj_GetTextRenderMode(owner)
    is_white = mode == raw.FPDF_TEXTRENDERMODE_FILL and _is_white(owner)
    font = name.value.decode(errors="replace").rpartition("+")[2]
    return _Style(size, degrees, font, is_white, mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_white(drawn: Any) -> bool:
    """Tell whether text or a shape is filled with white, and is no line."""
    red, green, blue, alpha = (c_uint() for _ in range(4))
    fills, strokes = c_int(), c_int()
    is_shape = raw.FPDFPath_GetDrawMode(drawn, fills, strokes) and not strokes.value
    if not (is_shape or raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_TEXT):
        return False
    has_colour = raw.FPDFPageObj_GetFillColor(drawn, red, green, blue, alpha)
    return bool(has_colour) and min(red.value, green.value, blue.value) > 250


def _strikes(drawings: list[Box], glyphs: list[_Glyph]) -> dict[int, list[tuple[float, float]]]:
    """Map a baseline to the rules that run through the middle of its letters and end where the letters do."""
    rules = [(left, (bottom + top) / 2, right) for left, bottom, right, top in drawings if top - bottom < 2.5]
    lines, found = defaultdict(list), defaultdict(list)
    for glyph in glyphs if rules else ():
        lines[round(glyph.y)].append(glyph)
    for left, height, right in rules:
        for baseline in range(round(height) - 12, round(height)):
            crossed = [
                box[2] - box[0]
                for _, box, _, y, _, style in lines.get(baseline, ())
                if 0.17 < (height - y) / style.size < 0.45 and left < (box[0] + box[2]) / 2 < right
            ]
            if crossed and right - left < 1.4 * sum(crossed) + max(crossed):
                found[baseline].append((left, right))
    return found
