"""Hatch's build hook. A wheel carries the notebooks and the recorded runs, so that `argmine reproduce` works in it."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            root = Path(self.root)
            for path in (root / "results", *root.glob("notebooks/*.ipynb")):
                build_data["force_include"][str(path)] = f"argmine_papers/_shipped/{path.relative_to(root).as_posix()}"
