"""The widget: it passes the browser's commands to a session, and sends back what to show."""

import os
from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from argmine.document import STANCE, Document, as_documents
from argmine.errors import InputError, notify
from argmine_tool.editor.folder import Folder
from argmine_tool.editor.session import Session
from argmine_tool.io.sources import read
from argmine_tool.view import html

StrPath = str | os.PathLike[str]

_MOVES = {"open", "turn", "step", "unsure", "cancel", "undo", "redo"}  # these mean the same whatever is on the screen


def edit(
    documents: Document | Iterable[Document] | StrPath = (), *, save: StrPath, replace_drafts: bool = False
) -> "Editor":
    """Open documents for correction in Jupyter. Every change is saved at once.

    Parameters
    ----------
    documents : Document, iterable of Document, or path
        Parsed, annotated or plain. Of a document that `save` already holds, the saved version is opened.
    save : path
        A folder for the corrected documents, one JSON file each. Those that it holds are opened too.
    replace_drafts : bool
        Let the given documents replace the saved versions that you have not changed, as after parsing them anew.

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
    folder = Folder(Path(save).expanduser().absolute())
    if given or folder.documents:
        folder.add(given, replace_drafts=replace_drafts)
    for note in folder.notes:
        notify(note)
    if not folder.documents:
        raise InputError(f"there is no document to edit: none was given, and {folder.path} holds none")
    return Editor(Session(folder))


def _asset(name: str) -> str:
    return (files("argmine_tool.editor") / name).read_text("utf-8")


class Editor(anywidget.AnyWidget):
    """The widget that `edit` returns. Its attribute `on_save` may be set to a function to call after each change."""

    _esm = html.SCRIPT + _asset("caret.js") + _asset("editor.js")
    _css = html.STYLE + _asset("editor.css")
    # Each is sent to the browser only when it changes.
    _drawing = traitlets.Unicode().tag(sync=True)
    _contents = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _controls = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn: Document | None = None
        self.on_save: Callable[[], None] = lambda: None
        self._show()
        self.on_msg(lambda _widget, message, _buffers: self._obey(**message))

    def __repr__(self) -> str:
        return f"<Editor of {len(self.documents)} document(s); it needs a running Jupyter notebook>"

    @property
    def documents(self) -> list[Document]:
        """The documents as they are saved."""
        return list(self._session.folder.documents.values())

    def _obey(self, command: str, arguments: list[Any], seen: list[Any] | None = None, ticket: float = 0) -> None:
        """Carry out a command.

        `seen` is what was on the screen when she gave it: the number of the document and the id of the selected item.
        The answer repeats the `ticket`, by which the browser knows when its last command is done.
        """
        before, error = self.documents, ""
        try:
            if seen:
                self._check_seen(command, arguments, *seen)
            getattr(self._session, command)(*arguments)
        except (InputError, OSError) as failure:
            error = f"Not changed: {failure}."
        self._show(error, ticket)
        if self.documents != before:
            self.on_save()

    def _check_seen(self, command: str, arguments: list[Any], document: int, item: str | None) -> None:
        """Refuse a command that would fall on a document or an item that she had not yet been shown."""
        session = self._session
        same_document = self.documents[document].id == session.current
        if same_document and item == session.selected:
            session.jumped = False
        if command in _MOVES:
            return
        if not same_document:
            raise InputError("that was meant for the document before this one")
        names_its_object = command in ("pick", "finish") or (command == "label" and arguments[-1])
        if session.jumped and not names_its_object:
            raise InputError("that came before the selected item was on the screen")

    def _show(self, error: str = "", ticket: float = 0) -> None:
        session, document, documents = self._session, self._session.document, self.documents
        colours = html.tints([*session.names["types"], *(each.type for each in document.components)])
        items = session.items
        item = items.get(session.selected or "")
        with self.hold_sync():
            if document is not self._drawn:
                self._drawn = document
                self._drawing = (
                    html.columns(document) + html.panes(document, colours) + html.legend([document], colours)
                )
            self._contents = [f"{'○' if each.unfinished else '✓'} {each.id}" for each in documents]
            self._controls = {
                "ticket": ticket,
                "error": error,
                "document": list(session.folder.documents).index(session.current),
                "finished": not document.unfinished,
                "progress": f"{sum(not each.unfinished for each in documents)} of {len(documents)} finished",
                "unchecked": len(session.unchecked),
                "canUndo": bool(session.past),
                "canRedo": bool(session.future),
                "ids": list(items),
                "linking": session.linking,
                "selected": item
                and {
                    "id": item.id,
                    "type": item.type,
                    "kind": session.kind_of(item),
                    "stance": item.attributes.get(STANCE, ""),
                },
                "names": dict(session.names),
                "colours": [colours[name] for name in session.names["types"]],
            }
