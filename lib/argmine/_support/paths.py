"""Where argmine keeps things, and how it writes them."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def home() -> Path:
    """Return the user's folder for corpora and runs: $ARGMINE_HOME, or the system's cache folder.

    The latter is where platformdirs has it, which is not imported since the kernel and the pointer model do without.
    """
    if folder := os.environ.get("ARGMINE_HOME"):
        return Path(folder).expanduser().resolve()
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "argmine/argmine/Cache").resolve()
    caches = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(caches, "argmine").expanduser().resolve()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that nobody ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
