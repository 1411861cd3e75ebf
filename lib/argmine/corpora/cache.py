"""The user's copies of the corpora: one verified zip each, in $ARGMINE_HOME/corpora."""

import tempfile
import zipfile
from functools import cache
from pathlib import Path

from argmine._support.files import File, Listing, in_memory, naming
from argmine._support.paths import home, replacing
from argmine.corpora import bundled
from argmine.corpora.bundled import BUNDLED
from argmine.corpora.catalogue import CORPORA, Corpus, digest_of, find
from argmine.document import Document
from argmine.errors import InputError, UnavailableError


def location(name: str) -> Path:
    """Return where a corpus is kept, whether or not it is there."""
    return home() / "corpora" / f"{find(name).name}.zip"


def is_present(name: str) -> bool:
    """Tell whether a corpus can be loaded without a download."""
    return name in BUNDLED or location(name).exists()


def digest(name: str) -> str:
    """Return what identifies a corpus in the key of a run. It is known without the corpus."""
    return bundled.digest(name) if name in BUNDLED else find(name).identity


def add(path: str | Path) -> list[str]:
    """Keep whichever corpora a zip or folder holds, and return their names."""
    path = Path(path).absolute()
    inner_zips = path.rglob("[!.]*.zip")  # the essays' download unpacks to a folder with another zip in it
    with Listing() as listing:
        files = [file for source in (path, *inner_zips) for file in listing.files(source)]
        found = [(corpus, _loaded(members)) for corpus in CORPORA.values() if (members := corpus.select(files))]
    if not found:
        raise InputError(
            f"{path} holds none of the corpora ({', '.join(CORPORA)}). Give the zip as it was downloaded, "
            "or the whole folder that it unpacks to; `argmine data list` has the addresses."
        )
    for corpus, members in found:
        if digest_of(members) != corpus.digest:
            raise InputError(
                f"{path} looks like {corpus.name}, but its {len(members)} files are not the published ones: some are "
                f"missing, edited or of another version. Nothing was added. Get it again from {corpus.url}, or read "
                "your copy as it is, by giving its path in place of the corpus's name. "
                f"Its digest is {digest_of(members)}."
            )
    for corpus, members in found:
        _keep(corpus, members)
    return [corpus.name for corpus, _ in found]


def _loaded(files: dict[str, File]) -> dict[str, File]:
    """Copy files into memory, so that their zip can be closed, with the line ends that the corpus's digest sees."""
    loaded = {}
    for name, file in files.items():
        with naming(file.path):
            loaded[name] = in_memory(name, file.bytes().replace(b"\r\n", b"\n"))
    return loaded


def _keep(corpus: Corpus, members: dict[str, File]) -> None:
    with replacing(location(corpus.name)) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in members.items():
            archive.writestr(name, file.bytes())


def fetch(name: str) -> Path:
    """Download a corpus unless it is there, and return the path of its zip."""
    corpus = find(name)
    if not is_present(name):
        by_hand = f"Download it in a browser from {corpus.url} and run: argmine data add THE_DOWNLOADED_ZIP"
        if not corpus.downloadable:
            raise UnavailableError(f"The {name} corpus is not here, and its licence lets nobody pass it on. {by_hand}")
        import pooch

        with tempfile.TemporaryDirectory() as folder:
            try:
                add(pooch.retrieve(corpus.url, None, f"{name}.zip", folder, progressbar=True))
            except (OSError, InputError) as error:
                raise UnavailableError(f"The {name} corpus could not be downloaded ({error}). {by_hand}") from error
        if not is_present(name):
            raise UnavailableError(f"The download does not hold the {name} corpus. {by_hand}")
    return location(name)


def members(name: str) -> dict[str, File]:
    """Return the verified files of a corpus, under the names that `Corpus.select` gives them."""
    path = fetch(name)
    with Listing() as listing:
        files = _loaded({file.path.relative_to(path).as_posix(): file for file in listing.files(path)})
    if digest_of(files) != find(name).digest:
        raise InputError(f"{path} is damaged. Delete it, then fetch or add the corpus again.")
    return files


def documents(name: str) -> list[Document]:
    """Return all the documents of a corpus, in order of id."""
    return bundled.documents(name) if name in BUNDLED else list(_parsed(find(name).name, fetch(name)))


@cache
def _parsed(name: str, _location: Path) -> tuple[Document, ...]:
    return tuple(find(name).read(members(name)))
