"""What is known of each corpus without having it."""

import hashlib
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass

from argmine._support.files import File
from argmine.errors import InputError


@dataclass(frozen=True)
class Corpus:
    """Where a corpus comes from, which of its files are read, and their digest.

    Attributes
    ----------
    members : str
        A pattern for the paths of the files that are read. Its group `part` is a folder that tells a file's split.
    splits : str
        The names that may follow the corpus's, as in ``cdcp:test``.
    """

    name: str
    title: str
    licence: str
    url: str
    downloadable: bool
    members: str
    digest: str
    splits: str = ""

    def select(self, files: Iterable[File]) -> dict[str, File]:
        """Return this corpus's files among some files, by their names: ``essay001.ann``, or ``test/00191.txt``."""
        found = ((re.search(self.members, file.path.as_posix()), file) for file in files)
        return {posixpath.join(path.groupdict().get("part", ""), file.path.name): file for path, file in found if path}


def digest_of(files: dict[str, File]) -> str:
    """Hash names and contents. Archives are not byte-stable and git may change line ends, so neither counts."""
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(name.encode() + hashlib.sha256(files[name].bytes().replace(b"\r\n", b"\n")).digest())
    return total.hexdigest()


_MICROTEXTS = "https://github.com/peldszus/arg-microtexts/archive/6707c133de713130cabe647f2f218681d65fdc15.zip"
CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus(
            name="araucaria",
            title="AraucariaDB (Reed et al. 2008), a third party's copy of 2010",
            licence="none stated",
            url="https://github.com/asorici/argument-act/archive/521f9cd9d164bc2fa8913a4f324bb4afcad72f27.zip",
            downloadable=True,
            members=r"(^|/)araucaria-aml-files/arg_\d+\.aml$",
            digest="08653cff0d767c5fbf0ce14a8273b2e66700b92081131a865e99b59606005a3d",
        ),
        Corpus(
            name="microtexts",
            title="Argumentative microtexts (Peldszus and Stede), in English",
            licence="CC BY-NC-SA 4.0",
            url=_MICROTEXTS,
            downloadable=True,
            members=r"(^|/)en/micro_\w+\.xml$",
            digest="996e8c9e60db6a56977bb18c9637dcd57222be908f0422ac64956f8dac175936",
            splits="fold-N, inner-N",
        ),
        Corpus(
            name="essays",
            title="Argument Annotated Essays, version 2 (Stab and Gurevych)",
            licence="research only, no redistribution",
            url="https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2422",
            downloadable=False,
            members=r"(^|/)(essay\d+\.(ann|txt)|train-test-split\.csv)$",
            digest="fa23c55a60f5ba5404732c0b36cac50ad691edc8c9172b971918d63e0840a455",
            splits="train, dev, test, fold-N",
        ),
        Corpus(
            name="cdcp",
            title="Cornell eRulemaking Corpus, CDCP (Park and Cardie 2018), in the form that is benchmarked",
            licence="Open Database License; commercial use is allowed",
            url="https://facultystaff.richmond.edu/~jpark/data/cdcp_acl17.zip",
            downloadable=True,
            members=r"(^|/)(?P<part>train|test)/\d{5}\.(ann\.json|txt)$",
            digest="352aab2d12af957034ed3a58e1978a114c00927558d93ab782b7adf833a798ae",
            splits="train, dev, test",
        ),
        Corpus(
            name="abstrct",
            title="AbstRCT (Mayer, Cabrio and Villata 2020)",
            licence="CC BY-NC-SA 4.0",
            url="https://gitlab.com/tomaye/abstrct/-/archive/master/abstrct-master.zip",
            downloadable=True,
            members=r"(^|/)(neoplasm_)??(?P<part>train|dev|(neoplasm|glaucoma|mixed)_test)/\d{7,8}\.(ann|txt)$",
            digest="66eba98f346fad1d33b1966507db9e505244a1ce2278623b10dd0d4e375b9f30",
            splits="train, dev, test, neoplasm_test, glaucoma_test, mixed_test",
        ),
        Corpus(
            name="microtexts-2",
            title="Argumentative microtexts, part 2 (Skeppstedt, Peldszus and Stede 2018)",
            licence="CC BY-NC-SA 4.0",
            url="https://github.com/discourse-lab/arg-microtexts-part2/archive/"
            "99b652352212d69b76200f7ad85660b5b597c42a.zip",
            downloadable=True,
            members=r"(^|/)corpus/micro_c\d+\.xml$",
            digest="5255ae3f1377bd6d8347145d657da678971da87a2d8e8885facd410f99669fe9",
        ),
        Corpus(
            name="microtexts-de",
            title="Argumentative microtexts (Peldszus and Stede), in German",
            licence="CC BY-NC-SA 4.0",
            url=_MICROTEXTS,
            downloadable=True,
            members=r"(^|/)de/micro_\w+\.xml$",
            digest="57682c165d88971d851eb3ab34424bd5d9db98791ffb31c3d80ddc38811cc4c2",
            splits="fold-N, inner-N",
        ),
    )
}


def find(name: str) -> Corpus:
    """Look a corpus up by its name, in any letter case."""
    if name.lower() not in CORPORA:
        raise InputError(f"there is no corpus {name!r}; choose from {', '.join(CORPORA)}")
    return CORPORA[name.lower()]
