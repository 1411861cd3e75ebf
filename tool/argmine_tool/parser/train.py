"""`argmine.train`: from the corpora and settings that a user gives to a call of `fitting.fit`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from argmine_tool.parser import language
from argmine_tool.parser.api import Parser, StrPath
from argmine_tool.parser.corpus import Source, divided
from argmine_tool.parser.fitting import Say, fit
from argmine_tool.parser.settings import Settings, check_names, epochs_for
from argmine_tool.parser.store import PARSERS, folder_of
from argmine_tool.parser.tokens import check_length
from argmine_tool.parser.transfer import Start
from argmine_tool.parser.tuning import FEWEST_TEXTS

_GATE = 0.8  # the setting `gate`, for a corpus with enough texts that argue nothing


def train(
    corpus: Source,
    out: StrPath,
    dev: Source | None = None,
    *,
    start: StrPath | None = None,
    reading: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    say: Say = print,
    **settings: Any,
) -> Parser:
    """Train a parser into a folder, or finish a training that was interrupted there.

    Parameters
    ----------
    corpus : path, name of a corpus, or a sequence of these or of Document
        The annotated texts. The labels are learned from them. Of the editor's documents, only finished ones count.
    out : path
        The parser's folder.
    dev : as `corpus`, optional
        The documents that choose the epoch. By default a tenth of the texts; with ``[]``, the last epoch is kept.
    start : str or path, optional
        A trained parser to go on from, as for `argmine.load`. The corpus may have its labels or new ones.
    reading : dict, optional
        Keywords for `argmine.read`, such as ``encoding``.
    device : {"auto", "cpu", "cuda"}
    precision : {"auto", "int8", "bfloat16", "float32"}
        Of the encoder, as for `argmine.load`.
    say : callable
        Is told of the progress, a line at a time.
    **settings
        Fields of `Settings`.

    Returns
    -------
    Parser
        The trained parser.
    """
    check_names(settings)
    earlier = Start(*PARSERS.load(folder_of(start))) if start else None
    if earlier:
        settings = earlier.settings(settings)
    encoder = os.fspath(settings.get("encoder", Settings.encoder))
    folder = Path(encoder).expanduser().resolve()  # in full, so that the parser loads from any working folder
    settings["encoder"] = str(folder) if folder.is_dir() else encoder
    training, development = divided(corpus, dev, **reading or {})
    for document in (*training, *development):
        check_length(document)
    settings.setdefault("epochs", epochs_for(training))
    if sum(not each.components for each in training) >= FEWEST_TEXTS:
        settings.setdefault("gate", _GATE)
    chosen = Settings(**settings)
    say(f"{len(training):,} training and {len(development):,} development document(s), {chosen.epochs} epoch(s)")
    languages = language.training_languages(training, chosen.encoder)
    languages += earlier.description.languages if earlier else []
    how: dict[str, Any] = {"device": device, "precision": precision, "say": say}
    parser = fit(training, development, chosen, Path(out).expanduser(), start=earlier, languages=languages, **how)
    if development:
        say(f"Kept epoch {parser.description.training['epoch']}, the best on the development documents.")
    return parser
