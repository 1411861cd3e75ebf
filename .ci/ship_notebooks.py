"""Hatch's build hook. A wheel carries what `argmine reproduce` and `verify` need: notebooks, records and values."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            root = Path(self.root)
            patterns = ("results", "notebooks/*.ipynb", "figures/*/*.runs", "figures/*/*.csv")
            for path in (path for pattern in patterns for path in root.glob(pattern)):
                build_data["force_include"][str(path)] = f"argmine_papers/_shipped/{path.relative_to(root).as_posix()}"
