"""Plain text and Markdown."""

from argmine.document import Document
from argmine_tool.formats import Context


def read(text: str, context: Context) -> list[Document]:
    """Read a text just as it was saved, line ends and hard wrapping included."""
    return [Document(context.name, text)]
