"""The files of a corpus, in a folder or a zip, and their content as bytes, text or XML."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

from argmine.errors import InputError

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ZIP_ENTRIES = 500_000
MAX_ZIP_DEPTH = 3
XML_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class File:
    """A file on disk, in a zip or in memory. Nothing is read until its content is asked for."""

    path: PurePath  # a zip counts as a folder: corpus.zip/train/a.txt
    size: Callable[[], int]
    load: Callable[[], bytes]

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
        """Decode a file of a corpus. All are UTF-8, except 145 of AraucariaDB's, which falsely declare it."""
        try:
            return self.bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            return self.bytes().decode("cp1252")

    def xml(self) -> "_Element":
        """Parse the content as XML."""
        return parse_xml(self.text())


def parse_xml(text: str) -> "_Element":
    """Parse XML such that nothing in it reaches another file or the network."""
    from lxml import etree

    text = XML_FORBIDDEN.sub(" ", text)  # a space for each keeps the offsets true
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


def stem_of(path: PurePath) -> str:
    """Return a file's name without its extension. CDCP's ``.ann.json`` is one extension."""
    return path.name[: -len(".ann.json")] if path.name.lower().endswith(".ann.json") else path.stem


def in_memory(name: str, data: bytes) -> File:
    """Make a file of some bytes. The extension of `name` says how it is read."""
    return File(PurePath(name), lambda: len(data), lambda: data)


def on_disk(path: Path) -> File:
    """Make a file of a path."""
    return File(path, lambda: path.stat().st_size, path.read_bytes)


@contextmanager
def naming(path: PurePath) -> Iterator[None]:
    """Put a file's name before the message of any `InputError` raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from error


class Listing(ExitStack):
    """Lists files. Use it in a ``with`` block, whose end closes the zips that it opened."""

    def files(self, path: Path) -> list[File]:
        """List the visible files of a folder or zip in order of name, or a single file alone."""
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            found = list(self._walk(path))
        elif path.suffix.lower() == ".zip":
            with naming(path):
                found = self.unzip(on_disk(path))
        else:
            return [on_disk(path)]
        return sorted(found, key=lambda file: file.path)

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
                member = File(file.path.joinpath(*parts), partial(int, entry.file_size), partial(archive.read, entry))
                if member.suffix == ".zip":
                    pending.append((member, depth + 1))
                else:
                    found.append(member)
        return found

    def _open_zip(self, file: File) -> zipfile.ZipFile:
        source: Path | IO[bytes] = Path(file.path) if Path(file.path).is_file() else io.BytesIO(file.bytes())
        try:
            return self.enter_context(zipfile.ZipFile(source))
        except zipfile.BadZipFile as error:
            raise InputError("it is not a zip archive, or it is cut short; download or save it again") from error

    def _walk(self, folder: Path) -> Iterator[File]:
        paths = (path for path in folder.rglob("*") if self._is_visible(folder, path.relative_to(folder).parts))
        return map(on_disk, filter(Path.is_file, paths))

    def _is_visible(self, folder: PurePath, parts: Sequence[str]) -> bool:
        return not any(part.startswith(".") for part in parts)
