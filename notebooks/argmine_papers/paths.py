"""Where the notebooks and the recorded runs are, in a checkout and in an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def checkout() -> Path | None:
    """Return the root of the repository, if argmine runs from one and not from a wheel."""
    return None if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parents[1]


def shipped(folder: str) -> Path:
    """Return the project's folder `notebooks`, `results` or `figures`, in a checkout or in the installed package."""
    return (checkout() or _PACKAGE / "_shipped") / folder
