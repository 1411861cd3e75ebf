"""A trained model's folder: a JSON description, and the weights in safetensors, which hold no code."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from argmine._support.stored import StoredFormat
from argmine._support.training import Arrays, write_files
from argmine.errors import InputError

WEIGHTS = "weights.safetensors"

Description = TypeVar("Description", bound=Any)


@dataclass(frozen=True)
class ModelStore(Generic[Description]):
    """Saves and loads the folders of one kind of model.

    Parameters
    ----------
    kind : str
        What messages call the model.
    file : str
        The name of the description's file.
    format : StoredFormat
        Of the description: a dataclass with a field ``weights_sha256``, which ties it to its weights.
    """

    kind: str
    file: str
    format: StoredFormat[Description]

    def holds_model(self, folder: Path) -> bool:
        """Tell whether a folder has both files."""
        return (folder / self.file).is_file() and (folder / WEIGHTS).is_file()

    def check_free(self, folder: Path) -> None:
        """Refuse a folder in which saving would replace anything but a model of this kind."""
        if (folder / self.file).exists():
            if f'"{self.format.name}"'.encode() not in (folder / self.file).read_bytes():
                raise InputError(f"{folder} holds a {self.file} that is no {self.kind}'s; choose another folder")
        elif (folder / WEIGHTS).exists():
            raise InputError(f"{folder} holds the {WEIGHTS} of some other model; choose another folder")

    def save(self, folder: Path, description: Description, weights: Arrays) -> Description:
        """Write both files, and return the description with the weights' digest filled in."""
        import safetensors.numpy

        self.check_free(folder)
        packed = safetensors.numpy.save(weights)
        description = replace(description, weights_sha256=hashlib.sha256(packed).hexdigest())
        text = json.dumps(self.format.header | asdict(description), indent=1, ensure_ascii=False)
        # The description takes its place first, so that weights without one are always another model's.
        write_files({folder / self.file: f"{text}\n".encode(), folder / WEIGHTS: packed})
        return description

    def load(self, folder: Path) -> tuple[Description, Arrays]:
        """Read the description, of any released version, and the weights."""
        import safetensors.numpy

        if not self.holds_model(folder):
            raise InputError(
                f"{folder} holds no trained {self.kind}: it needs a {self.file} and a {WEIGHTS}. "
                "If a training was interrupted there, run it again and it goes on."
            )
        try:
            description = self.format.load((folder / self.file).read_bytes())
            packed = (folder / WEIGHTS).read_bytes()
            if description.weights_sha256 not in (None, hashlib.sha256(packed).hexdigest()):
                raise InputError(f"its {WEIGHTS} is damaged, or belongs to another model; copy the folder again")
            return description, safetensors.numpy.load(packed)
        except (InputError, OSError, safetensors.SafetensorError) as error:
            raise InputError(f"the {self.kind} in {folder} cannot be loaded: {error}") from error
