"""The widget: it passes the browser's commands to a session, and sends back what to show."""

import os
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from argmine.document import STANCE, Document, as_documents
from argmine.errors import InputError, notify
from argmine_tool import columns
from argmine_tool.editor.folder import Folder
from argmine_tool.editor.session import Session
from argmine_tool.frames import with_distinct_ids
from argmine_tool.io.sources import read
from argmine_tool.view import html

StrPath = str | os.PathLike[str]

_ASSETS = files("argmine_tool.editor")
_VIEW_INDEPENDENT = {"open", "turn", "step", "unsure", "cancel", "undo", "redo"}  # safe to run from a stale view


def edit(
    documents: Document | Iterable[Document] | StrPath = (),
    *,
    save: StrPath,
    replace_drafts: bool = False,
    show: str | Sequence[str] = (),
) -> "Editor":
    """Open documents for correction in Jupyter. Every change is saved at once.

    Parameters
    ----------
    documents : Document, iterable of Document, or path
        Parsed, annotated or plain. Of a document that `save` already holds, the saved version is opened.
    save : path
        A folder for the corrected documents, one JSON file each. Those that it holds are opened too.
    replace_drafts : bool
        Take the given documents as the whole input, as after parsing it anew. They replace the saved documents that you
        have not changed, and an unchanged parse whose text is no longer given is deleted.
    show : str or sequence of str
        The columns of your table to show, as in ``"group, date"``. By default none, since a notebook may be shared.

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
        folder.add(with_distinct_ids(given), replace_drafts=replace_drafts and bool(given))
    for note in folder.notes:
        notify(note)
    if not folder.documents:
        raise InputError(f"there is no document to edit: none was given, and {folder.path} holds none")
    return Editor(Session(folder), columns.chosen(show, columns.names(folder.documents.values())))


class Editor(anywidget.AnyWidget):
    """The widget that `edit` returns. Its attribute `on_save` may be set to a function to call after each change."""

    _esm = html.SCRIPT + (_ASSETS / "caret.js").read_text("utf-8") + (_ASSETS / "editor.js").read_text("utf-8")
    _css = html.STYLE + (_ASSETS / "editor.css").read_text("utf-8")
    # Each is sent to the browser only when it changes.
    _drawing = traitlets.Unicode().tag(sync=True)
    _contents = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _controls = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session, shown_columns: Sequence[str]) -> None:
        super().__init__()
        self._session, self._columns = session, shown_columns
        self._drawn: Document | None = None
        self.on_save: Callable[[], None] = lambda: None
        self._show()
        self.on_msg(lambda _widget, message, _buffers: self._handle_command(**message))

    def __repr__(self) -> str:
        return f"<Editor of {len(self.documents)} document(s); it needs a running Jupyter notebook>"

    @property
    def documents(self) -> list[Document]:
        """The documents as they are saved."""
        return list(self._session.folder.documents.values())

    def _handle_command(
        self, command: str, arguments: list[Any], seen: list[Any] | None = None, ticket: float = 0
    ) -> None:
        """Carry out a command.

        `seen` is what was on the screen when it was sent: the number of the document and the id of the selected item.
        The answer repeats the `ticket`, by which the browser knows when its last command is done.
        """
        before, error = self.documents, ""
        try:
            if seen:
                self._reject_if_stale(command, arguments, *seen)
            getattr(self._session, command)(*arguments)
        except (InputError, OSError) as failure:
            error = f"Not changed: {failure}."
        self._show(error, ticket)
        if self.documents != before:
            self.on_save()

    def _reject_if_stale(self, command: str, arguments: list[Any], document: int, item: str | None) -> None:
        """Reject a command that was sent before the browser showed the current document or selected item."""
        session = self._session
        same_document = self.documents[document].id == session.current
        if same_document and item == session.selected:
            session.jumped = False
        if command in _VIEW_INDEPENDENT:
            return
        if not same_document:
            raise InputError("that was meant for the document before this one")
        ignores_selection = command in ("pick", "finish") or (command == "label" and arguments[-1])
        if session.jumped and not ignores_selection:
            raise InputError("that came before the selected item was on the screen")

    def _show(self, error: str = "", ticket: float = 0) -> None:
        session, document, documents = self._session, self._session.document, self.documents
        colours = html.tints([*session.names["types"], *(each.type for each in document.components)])
        items = session.items
        item = items.get(session.selected or "")
        with self.hold_sync():
            if document is not self._drawn:
                self._drawn = document
                shown = columns.with_only(document, self._columns)
                self._drawing = html.columns(shown) + html.panes(shown, colours) + html.legend([shown], colours)
            self._contents = [f"{'○' if each.unfinished else '✓'} {each.id}" for each in documents]
            self._controls = {
                "ticket": ticket,
                "error": error,
                "document": list(session.folder.documents).index(session.current),
                "finished": not document.unfinished,
                "progress": f"{sum(not each.unfinished for each in documents)} of {len(documents)} finished",
                "unchecked": len(session.unchecked),
                "cycle": session.cycle,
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
