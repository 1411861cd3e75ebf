"""A trained parser on disk: ``parser.json`` says what it is, and ``weights.safetensors`` holds what was learned."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from argmine._support.model_folder import ModelStore
from argmine._support.stored import Json, StoredFormat
from argmine._support.training import Arrays
from argmine.errors import InputError
from argmine_tool.parser import compact
from argmine_tool.parser.calibration import Curves
from argmine_tool.parser.labels import Scheme
from argmine_tool.parser.settings import SHIPPED, Settings


@dataclass(frozen=True)
class Description:
    """The content of ``parser.json``."""

    settings: Settings
    scheme: Scheme
    encoder_revision: str | None
    encoder_fingerprint: str
    training: dict[str, Any]  # on how much, for how long, and with what development scores
    languages: list[str] = field(default_factory=list)  # of the training texts; empty if they are unknown
    calibration: Curves = field(default_factory=dict)
    link_bias: float = 0.0  # see decode.choose_graph
    gate_threshold: float = 0.0  # the log odds of a `model.Gate` under which a text has no argument
    weights_sha256: str = ""


def _from_version_1(fields: Json) -> Json:
    """Version 1 had no calibration, and no languages. Its default encoder knows only English."""
    return fields | {"languages": ["English"] if fields["settings"]["encoder"] == "FacebookAI/roberta-base" else []}


def _from_version_2(fields: Json) -> Json:
    """Version 2 had no `model.Gate`, and stored every weight as a 16-bit float."""
    return fields | {"settings": fields["settings"] | {"gate": 0.0, "rounding": 0.0}}


class _ParserStore(ModelStore[Description]):
    """Saves weights as `compact.packed` gives them, and loads them as floats."""

    def load(self, folder: Path) -> tuple[Description, Arrays]:
        description, stored = super().load(folder)
        return description, compact.unpacked(stored)


_FORMAT = StoredFormat("argmine-parser", Description, [_from_version_1, _from_version_2])
PARSERS = _ParserStore("parser", "parser.json", _FORMAT)


def folder_of(model: str | os.PathLike[str]) -> Path:
    """Find a parser by its folder, or a shipped one by its name. A folder wins only if it holds a parser."""
    folder, shipped = Path(model).expanduser(), {each.name: each for each in SHIPPED.iterdir() if each.is_dir()}
    if not PARSERS.holds_model(folder) and isinstance(model, str) and model.lower() in shipped:
        return shipped[model.lower()]
    if not folder.exists():
        raise InputError(f"{model}: no such folder, and none of the shipped parsers ({', '.join(sorted(shipped))})")
    return folder
