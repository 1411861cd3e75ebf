"""Users' files: in any encoding, among clutter, and with neighbours that belong to them."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from argmine._support.files import XML_FORBIDDEN, File, Listing, on_disk, parse_xml, stem_of
from argmine.errors import InputError
from argmine_tool.formats import check_markup

if TYPE_CHECKING:
    from lxml.etree import _Element

_NOT_SPACE = re.compile(r"[^\s\ufeff]")  # joining two files leaves a byte-order mark between them
_DECLARES_LEGACY_ENCODING = re.compile(rb"""<[^<>]*(encoding|charset)\s*=\s*["']?(?!utf)\w""", re.IGNORECASE)
# What systems and programs leave behind.
_CLUTTER = re.compile(r"\.DS_Store|__MACOSX|\._.*|~\$.*|\.\w+\.partial|\.argmine-parse")


def _detected_encoding(data: bytes) -> str | None:
    import chardet

    # Colab's `requests` needs chardet 5, which lacks the options below and takes short UTF-8 for other encodings.
    if tuple(map(int, chardet.__version__.split(".")[:2])) < (7, 8):
        is_utf8 = data.decode("utf-8", "ignore").encode() == data
        return "utf-8" if is_utf8 else chardet.detect(data, should_rename_legacy=True)["encoding"]
    # Rare encodings are considered only if the file declares one, since among them all chardet guesses worse.
    is_declared = _DECLARES_LEGACY_ENCODING.search(data, 0, 1024)
    era = chardet.EncodingEra.ALL if is_declared else chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]


@dataclass(frozen=True)
class InputFile(File):
    """A file whose encoding is detected, and which counts what reading it left out or guessed."""

    encoding: str | None = None  # as the user named it
    omitted: Counter[str] = field(default_factory=Counter, compare=False)

    def text(self) -> str:
        """Decode the content. Its line ends stay as they were saved, and only a byte-order mark goes."""
        data = self.bytes()
        encoding = self.encoding or _detected_encoding(data) or "utf-8"
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"line {line}: it is not {encoding} text; name its encoding with --encoding") from error
        if "\0" in text:
            raise InputError("it holds NUL characters: it is binary, or needs --encoding")
        if not (self.encoding or data.isascii() or encoding.lower().startswith("utf")):
            self.omitted[
                f"files that are not valid UTF-8, read as {encoding}; if letters look wrong, give --encoding"
            ] = 1
        return text

    def xml(self) -> "_Element":
        """Parse the content as XML."""
        text = self.text()
        check_markup(text)
        self.omitted["control characters that XML forbids, read as spaces"] += len(XML_FORBIDDEN.findall(text))
        return parse_xml(text)

    def json_values(self) -> list[Any]:
        """Parse the content as one JSON object, an array of them, or one after another."""
        text, decoder, position = self.text(), json.JSONDecoder(), 0
        if not text.strip() and self.suffix != ".jsonl":
            raise InputError("it is empty")
        values = []
        try:
            while start := _NOT_SPACE.search(text, position):
                value, position = decoder.raw_decode(text, start.start())
                json.dumps(value, ensure_ascii=False).encode()  # JSON can spell half a character, which is no text
                values += value if isinstance(value, list) else [value]
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid JSON, or is nested too deep ({error})") from error
        self.omitted["files that hold no document"] += not values
        return values


class InputListing(Listing):
    """Lists files and finds their neighbours. Use it in a ``with`` block, whose end closes the zips that it opened.

    `skipped` lists what was passed over, under a phrase that says why.
    """

    def __init__(self, encoding: str | None = None) -> None:
        super().__init__()
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError) as error:
            raise InputError(f"there is no encoding {encoding!r}; try a name such as utf-8, cp1252 or gbk") from error
        self.encoding = encoding
        self.skipped: dict[str, dict[PurePath, None]] = {}
        self._folders: dict[PurePath, dict[str, InputFile]] = {}

    def input_files(self, path: Path) -> list[InputFile]:
        """List the visible files of a folder or zip in order of name, or a single file alone."""
        found = list(map(self.as_input, self.files(path)))
        if path.suffix.lower() == ".zip" and not path.is_dir():
            for file in found:
                self._folders.setdefault(file.path.parent, {})[stem_of(file.path) + file.suffix] = file
        return found

    def as_input(self, file: File) -> InputFile:
        """Give a file the encoding that the user named."""
        return InputFile(file.path, file.size, file.load, self.encoding)

    def skip(self, why: str, path: PurePath) -> None:
        """Record a file or folder that is passed over."""
        self.skipped.setdefault(why, {})[path] = None

    def beside(self, file: File, suffix: str) -> InputFile | None:
        """Find the file of the same folder and stem with another extension, in any letter case."""
        return self._folder(file.path.parent).get(stem_of(file.path) + suffix)

    def nearest(self, file: File, name: str) -> InputFile | None:
        """Find the file of a given name in the same folder, or else in the nearest folder above it."""
        folders = (*file.path.parents, *Path(file.path).absolute().parents)
        return next(filter(None, (self._folder(folder).get(name) for folder in folders)), None)

    def _folder(self, folder: PurePath) -> dict[str, InputFile]:
        """Index a folder's files by name, once however many of them are asked for."""
        if folder not in self._folders:
            _, _, names = next(os.walk(folder), ("", [], []))
            files = [self.as_input(on_disk(Path(folder, name))) for name in names]
            self._folders[folder] = {stem_of(file.path) + file.suffix: file for file in files}
        return self._folders[folder]

    def _walk(self, folder: Path) -> Iterator[File]:
        def unreadable(error: OSError) -> None:
            self.skip("folders that cannot be opened", Path(error.filename))

        for parent, folders, names in os.walk(folder, onerror=unreadable):
            folders[:] = [name for name in folders if self._is_visible(Path(parent), [name])]
            for path in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
                self.skip("links to folders, which are read only if they are named", path)
            for path in (Path(parent, name) for name in names if self._is_visible(Path(parent), [name])):
                if path.is_file():
                    yield on_disk(path)
                else:
                    self.skip("broken links and special files", path)

    def _is_visible(self, folder: PurePath, parts: Sequence[str]) -> bool:
        for depth, part in enumerate(parts, 1):
            if _CLUTTER.fullmatch(part):
                return False
            if part.startswith("."):
                self.skip("hidden files and folders", folder.joinpath(*parts[:depth]))
                return False
        return True
