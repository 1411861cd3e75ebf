"""The versioned JSON that argmine stores: documents, the descriptions of models, and run records.

Each kind is a dataclass, which pydantic checks on loading. To change a kind, change its dataclass and append one
function to its `migrations`. That raises the version, and files of every earlier version still open.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from argmine.errors import InputError

Model = TypeVar("Model")
Json = dict[str, Any]


@dataclass(frozen=True)
class StoredFormat(Generic[Model]):
    """One kind of stored JSON object, marked by its ``format`` and ``version`` keys.

    Parameters
    ----------
    name : str
        The value of ``format``, such as ``argmine-parser``.
    model : type
        The dataclass that the other keys fill.
    migrations : sequence of callable
        The first turns the keys of version 1 into those of version 2, and so on.
    """

    name: str
    model: type[Model]
    migrations: Sequence[Callable[[Json], Json]] = ()

    @property
    def header(self) -> Json:
        """The two keys that a writer puts before the model's own."""
        return {"format": self.name, "version": 1 + len(self.migrations)}

    def load(self, data: Json | str | bytes) -> Model:
        """Migrate and check an object of any released version, given parsed or as JSON text.

        Raises
        ------
        InputError
            With the first fault. The caller adds the name of the file.
        """
        from pydantic import ValidationError

        try:
            fields = json.loads(data) if isinstance(data, str | bytes) else data
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid JSON ({error})") from error
        if not isinstance(fields, dict) or fields.get("format") != self.name:
            raise InputError(f"its format is not {self.name}")
        version, newest = fields.get("version"), self.header["version"]
        if type(version) is not int or version < 1:
            raise InputError(f"its format version is {version!r}, but must be a whole number, such as {newest}")
        if version > newest:
            raise InputError(f"its format version is {version!r}, but this argmine reads {newest}; upgrade argmine")
        fields = {key: value for key, value in fields.items() if key not in self.header}
        try:
            for migrate in self.migrations[version - 1 :]:
                fields = migrate(fields)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"it is not as version {version} of {self.name} writes it ({error!r})") from error
        try:
            # Only from JSON text does pydantic's strict mode take a list for a tuple, and an object for a dataclass.
            return self._adapter.validate_json(json.dumps(fields), strict=True, extra="forbid")
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault.get("ctx", {}).get("error") or fault["msg"]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(f"{place}: {cause}" if place else str(cause)) from error

    @cached_property
    def _adapter(self) -> Any:
        from pydantic import TypeAdapter  # on first use, so that training and predicting do not need it

        return TypeAdapter(self.model)
