"""The widget: it passes the browser's commands to a session, and sends back what to show."""

import os
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from argmine.document import STANCE, Component, Document, as_documents
from argmine.errors import InputError
from argmine_tool.editor.folder import Folder
from argmine_tool.editor.session import Session
from argmine_tool.io.sources import read
from argmine_tool.view import html

StrPath = str | os.PathLike[str]


def edit(documents: Document | Iterable[Document] | StrPath = (), *, save: StrPath) -> "Editor":
    """Open documents for correction in Jupyter. Every change is saved at once.

    Parameters
    ----------
    documents : Document, iterable of Document, or path
        Parsed, annotated or plain. Of a document that `save` already holds, the saved version is opened.
    save : path
        A folder for the corrected documents, one JSON file each. Those that it holds are opened too.

    Returns
    -------
    Editor
        The widget. Its `documents` are the documents as corrected so far.

    Examples
    --------
    >>> editor = edit(Document("road", "Close the road."), save="corrected")
    >>> [(doc.id, doc.unfinished) for doc in edit(save="corrected").documents]
    [('road', True)]
    """
    given = read(documents) if isinstance(documents, str | os.PathLike) else as_documents(documents)
    return Editor(Session(Folder(Path(save).expanduser().absolute(), given)))


def _asset(name: str) -> str:
    return (files("argmine_tool.editor") / name).read_text("utf-8")


class Editor(anywidget.AnyWidget):
    """The widget that `edit` returns."""

    _esm = html.SCRIPT + _asset("editor.js")
    _css = html.STYLE + _asset("editor.css")
    # Each is sent to the browser only when it changes.
    _drawing = traitlets.Unicode().tag(sync=True)
    _contents = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _controls = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._show()
        self.on_msg(lambda _widget, message, _buffers: self._obey(**message))

    def __repr__(self) -> str:
        return f"<Editor of {len(self.documents)} document(s); it needs a running Jupyter notebook>"

    @property
    def documents(self) -> list[Document]:
        """The documents as they are saved."""
        return list(self._session.folder.documents.values())

    def _obey(self, command: str, arguments: list[Any], document: int | None = None, ticket: float = 0) -> None:
        """Carry out a command. One that points into a `document` is dropped if another has been opened meanwhile.

        The answer repeats the `ticket`, by which the browser knows when its last command is done.
        """
        error = ""
        try:
            if document is None or self.documents[document].id == self._session.current:
                getattr(self._session, command)(*arguments)
        except (InputError, OSError) as failure:
            error = f"Not changed: {failure}."
        self._show(error, ticket)

    def _show(self, error: str = "", ticket: float = 0) -> None:
        session, document = self._session, self._session.document
        types = list(dict.fromkeys(session.types + [each.type for each in document.components]))
        colours, part = html.tints(types), session.parts.get(session.selected or "")
        with self.hold_sync():
            self._drawing = html.panes(document, colours) + html.legend([document], colours)
            self._contents = [f"{'○' if each.unfinished else '✓'} {each.id}" for each in self.documents]
            self._controls = {
                "ticket": ticket,
                "error": error,
                "document": list(session.folder.documents).index(session.current),
                "finished": not document.unfinished,
                "progress": f"{sum(not each.unfinished for each in self.documents)} of {len(self.documents)} finished",
                "unchecked": len(session.unchecked),
                "canUndo": bool(session.past),
                "canRedo": bool(session.future),
                "ids": list(session.parts),
                "linking": session.linking,
                "selected": part
                and {
                    "id": part.id,
                    "type": part.type,
                    "isComponent": isinstance(part, Component),
                    "stance": part.attributes.get(STANCE, ""),
                },
                "types": [[name, colours[name]] for name in session.types],
                "labels": list(session.labels),
                "stances": session.stances,
            }
