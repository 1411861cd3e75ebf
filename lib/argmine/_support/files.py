"""The files under a path, be it a file, a folder or a zip, and their content as bytes, text, XML or JSON."""

import io
import json
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from lxml import etree

from argmine._support.escaping import XML_FORBIDDEN
from argmine.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ZIP_ENTRIES = 500_000
MAX_ZIP_DEPTH = 3

_NOT_SPACE = re.compile(r"\S")
_DECLARES_LEGACY_ENCODING = re.compile(rb"""<[^<>]*(encoding|charset)\s*=\s*["']?(?!utf)\w""", re.IGNORECASE)
_CLUTTER = re.compile(r"\.DS_Store|__MACOSX|\._.*|~\$.*|\.\w+\.partial")  # what systems and programs leave behind


@dataclass(frozen=True)
class File:
    """A file on disk, in a zip or in memory. Nothing is read until its content is asked for."""

    path: PurePath  # a zip counts as a folder: corpus.zip/train/a.txt
    size: Callable[[], int]
    load: Callable[[], bytes]
    encoding: str | None = None  # as the user named it
    omitted: Counter[str] = field(default_factory=Counter, compare=False)  # what reading it left out or guessed

    @property
    def suffix(self) -> str:
        """The extension, in lower case."""
        return self.path.name.removeprefix(stem_of(self.path)).lower()

    def bytes(self) -> bytes:
        """Read the content, unless it is over the limit."""
        try:
            if self.size() > MAX_FILE_BYTES:
                raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB; split it")
            return self.load()
        except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"it cannot be read ({error})") from error

    def text(self) -> str:
        """Decode the content. Its line ends stay as they were saved, and only a byte-order mark goes."""
        from chardet import EncodingEra, detect

        data = self.bytes()
        # Rare encodings are considered only if the file declares one, since among them all chardet guesses worse.
        era = EncodingEra.ALL if _DECLARES_LEGACY_ENCODING.search(data, 0, 1024) else EncodingEra.MODERN_WEB
        encoding = self.encoding or detect(data, encoding_era=era, max_bytes=len(data) + 1)["encoding"] or "utf-8"
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"line {line}: it is not {encoding} text; name its encoding with --encoding") from error
        if "\0" in text:
            raise InputError("it holds NUL characters: it is binary, or needs --encoding")
        if not self.encoding and not encoding.lower().startswith(("utf", "ascii")):
            self.omitted[
                f"files that are not valid UTF-8, read as {encoding}; if letters look wrong, give --encoding"
            ] = 1
        return text

    def xml(self) -> etree._Element:
        """Parse the content as XML, such that nothing in it reaches another file or the network."""
        text, forbidden = XML_FORBIDDEN.subn(" ", self.text())  # a space for each keeps the offsets true
        self.omitted["control characters that XML forbids, read as spaces"] += forbidden
        if "<!ENTITY" in text:
            raise InputError("it declares XML entities, which are not read; write their text out")
        parser = etree.XMLParser(
            encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(text.lstrip().encode(), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(f"it is not well-formed XML, or is nested too deep ({error.msg})") from error
        for entity in root.iter(etree.Entity):
            raise InputError(f"it uses the entity {entity.text}, which is not read; write its text out")
        return root

    def word_body(self) -> etree._Element:
        """Parse the part of a .docx file that holds its text."""
        with Listing() as listing:
            for part in listing.unzip(self):
                if part.path == self.path / "word/document.xml":
                    return part.xml()
        raise InputError("it is not a Word document; save it as .docx")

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


def stem_of(path: PurePath) -> str:
    """Return a file's name without its extension. CDCP's ``.ann.json`` is one extension."""
    return path.name[: -len(".ann.json")] if path.name.lower().endswith(".ann.json") else path.stem


def in_memory(name: str, data: bytes, encoding: str | None = None) -> File:
    """Make a file of some bytes. The extension of `name` says how it is read."""
    return File(PurePath(name), lambda: len(data), lambda: data, encoding)


@contextmanager
def naming(path: PurePath) -> Iterator[None]:
    """Put a file's name before the message of any `InputError` raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from error


class Listing(ExitStack):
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
        self._folders: dict[PurePath, dict[str, File]] = {}

    def files(self, path: Path) -> list[File]:
        """List the visible files of a folder or zip in order of name, or a single file alone."""
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            found = list(self._walk(path))
        elif path.suffix.lower() == ".zip":
            with naming(path):
                found = self.unzip(self._on_disk(path))
        else:
            return [self._on_disk(path)]
        return sorted(found, key=lambda file: file.path)

    def skip(self, why: str, path: PurePath) -> None:
        """Record a file or folder that is passed over."""
        self.skipped.setdefault(why, {})[path] = None

    def beside(self, file: File, suffix: str) -> File | None:
        """Find the file of the same folder and stem with another extension, in any letter case."""
        return self._folder(file.path.parent).get(stem_of(file.path) + suffix)

    def nearest(self, file: File, name: str) -> File | None:
        """Find the file of a given name in the same folder, or else in the nearest folder above it."""
        folders = (*file.path.parents, *Path(file.path).absolute().parents)
        return next(filter(None, (self._folder(folder).get(name) for folder in folders)), None)

    def _folder(self, folder: PurePath) -> dict[str, File]:
        """Index a folder's files by name, once however many of them are asked for."""
        if folder not in self._folders:
            _, _, names = next(os.walk(folder), ("", [], []))
            files = [self._on_disk(Path(folder, name)) for name in names]
            self._folders[folder] = {stem_of(file.path) + file.suffix: file for file in files}
        return self._folders[folder]

    def unzip(self, outer: File) -> list[File]:
        """List a zip and the zips inside it. `zipfile` never inflates past the sizes that are checked here."""
        found: list[File] = []
        unpacked, pending = 0, [(outer, 1)]
        while pending:
            file, depth = pending.pop()
            if depth > MAX_ZIP_DEPTH:
                raise InputError(f"zips are nested more than {MAX_ZIP_DEPTH} deep; unpack them")
            archive = self._open_zip(file)
            unpacked += sum(entry.file_size for entry in archive.infolist())
            if unpacked > MAX_UNPACKED_BYTES or len(archive.infolist()) > MAX_ZIP_ENTRIES:
                limit = f"{MAX_UNPACKED_BYTES >> 30} GB or {MAX_ZIP_ENTRIES:,} files"
                raise InputError(f"it unpacks to over {limit}; unpack it")
            for entry in archive.infolist():
                parts = [part for part in re.split(r"[/\\]", entry.filename) if part not in ("", ".", "..")]
                if entry.is_dir() or not parts or not self._is_visible(file.path, parts):
                    continue
                size, load = partial(int, entry.file_size), partial(archive.read, entry)
                member = File(file.path.joinpath(*parts), size, load, self.encoding)
                if member.suffix == ".zip":
                    pending.append((member, depth + 1))
                else:
                    found.append(member)
                    self._folders.setdefault(member.path.parent, {})[stem_of(member.path) + member.suffix] = member
        return found

    def _open_zip(self, file: File) -> zipfile.ZipFile:
        source: Path | IO[bytes] = Path(file.path) if Path(file.path).is_file() else io.BytesIO(file.bytes())
        try:
            return self.enter_context(zipfile.ZipFile(source))
        except zipfile.BadZipFile as error:
            raise InputError("it is not a zip archive, or it is cut short; download or save it again") from error

    def _walk(self, folder: Path) -> Iterator[File]:
        def unreadable(error: OSError) -> None:
            self.skip("folders that cannot be opened", Path(error.filename))

        for parent, folders, names in os.walk(folder, onerror=unreadable):
            folders[:] = [name for name in folders if self._is_visible(Path(parent), [name])]
            for path in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
                self.skip("links to folders, which are read only if they are named", path)
            for path in (Path(parent, name) for name in names if self._is_visible(Path(parent), [name])):
                if path.is_file():
                    yield self._on_disk(path)
                else:
                    self.skip("broken links and special files", path)

    def _is_visible(self, folder: PurePath, parts: list[str]) -> bool:
        for depth, part in enumerate(parts, 1):
            if _CLUTTER.fullmatch(part):
                return False
            if part.startswith("."):
                self.skip("hidden files and folders", folder.joinpath(*parts[:depth]))
                return False
        return True

    def _on_disk(self, path: Path) -> File:
        return File(path, lambda: path.stat().st_size, path.read_bytes, self.encoding)
