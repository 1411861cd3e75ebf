"""Read documents from a path, or from a corpus that is named as ``CORPUS`` or ``CORPUS:SPLIT``."""

import os
from collections.abc import Callable

from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.io.reading import Inputs


def read(
    path: str | os.PathLike[str],
    *,
    on_error: Callable[[InputError], None] | None = None,
    encoding: str | None = None,
    text_column: str = "text",
    sheet: str | None = None,
    annotations: bool = True,
) -> list[Document]:
    """Read the documents of a file, folder or zip, in any format that argmine knows, or of a corpus.

    Parameters
    ----------
    path : str or path
        A file, a folder or a zip. If there is none of that name, a string such as ``"cdcp:test"`` names a corpus.
    on_error : callable, optional
        Is given the error of each bad file, and the good documents are returned.
    encoding : str, optional
        The encoding of the files, such as ``"cp1251"``. By default it is detected.
    text_column : str
        The column of a table, or the field of JSON records, that holds the texts.
    sheet : str, optional
        The name of the sheet to read, for a workbook in which several have that column.
    annotations : bool
        If false, a ``.txt`` file is read in place of the annotations beside it, as a parser wants it.

    Returns
    -------
    list of Document
        In order of file name. An `argmine.errors.Notice` warning counts whatever was left out.

    Raises
    ------
    InputError
        Without `on_error`, once all files have been tried. It names every bad one.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("road.txt").write_text("Close the road. It is loud.")
    >>> _ = Path("road.ann").write_text("T1\\tClaim 0 14\\tClose the road")
    >>> [(document.id, document.components[0].text) for document in read("road.ann")]
    [('road', 'Close the road')]
    """
    with Inputs([path], encoding=encoding, text_column=text_column, sheet=sheet, annotations=annotations) as inputs:
        documents = list(inputs)
    if on_error:
        for error in inputs.errors:
            on_error(error)
    elif inputs.errors:
        raise InputError("\n".join(map(str, inputs.errors)))
    return documents
