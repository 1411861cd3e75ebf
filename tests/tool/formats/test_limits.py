"""Small files that unpack to far more are refused, by a process with a cap on its memory and its processor time."""

import io
import subprocess
import sys
import zipfile
import zlib

import pytest

from support import pdf, save, zipped

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.slow


def word(body):
    return zipped(io.BytesIO(), {"word/document.xml": b"<document><body>" + body + b"</body></document>"}).getvalue()


def spaces(megabytes):
    """A deflated stream of any size, made by repeating one block."""
    packer = zlib.compressobj()
    first, repeated = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + repeated * megabytes + packer.flush()


def long_workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", b" " * 257 * 2**20)
    return content.getvalue()


def ods(row):
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("table", "text"))
    return zipped(io.BytesIO(), {"content.xml": f"<table:table {names}>{row}</table:table>"}).getvalue()


def repeated(rows, columns, text="Go"):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>{text}</text:p></table:table-cell>'
    return ods(f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>')


LINES = b"".join(b"BT /F 2 Tf 9 %d Td (%b) Tj ET " % (y, b"go " * 150) for y in range(9, 800, 3))
FILES = {
    "long.xlsx": (long_workbook, "limit of 256 MB"),
    "many cells.ods": (lambda: repeated(1_000_000, 1000), "limit of 5,000,000 cells"),
    "long cells.ods": (lambda: repeated(1000, 1000, "Go " * 10_000), "50,000,000 characters"),
    "long.docx": (lambda: word(b" " * 70 * 2**20), "limit of 64 MB"),
    "dense.docx": (lambda: word(b"<p/>" * 3_100_000), "limit of 3,000,000 tags"),
    "dense.html": (lambda: b"<p>" * 310_000, "limit of 300,000 elements"),
    "deflated twice.pdf": (
        lambda: pdf(zlib.compress(spaces(3000)), filters="/Filter [/FlateDecode /FlateDecode]"),
        "limit of 512 MB",
    ),
    "long.pdf": (lambda: pdf(*[zlib.compress(LINES)] * 50, filters="/Filter /FlateDecode"), "limit of 5,000,000 char"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused_and_the_next_is_read(tmp_path, name):
    content, message = FILES[name]
    save(tmp_path, {name: content(), "z.pdf": pdf(b"BT /F 9 Tf 9 400 Td (Go.) Tj ET")})
    command = [sys.executable, "-m", "argmine", "convert", tmp_path, "--to", "json"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 1 and message in done.stderr and '"Go."' in done.stdout
