"""Files to documents and back: one module a format, reader beside writer."""

from argmine.formats.reading import read, read_file

__all__ = ["read", "read_file"]
