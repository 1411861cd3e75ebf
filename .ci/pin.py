"""Print this environment's packages as an environment file, by name and version. An address would name a mirror."""

import json
import sys
from importlib import metadata
from pathlib import Path

conda = [json.loads(path.read_bytes()) for path in Path(sys.prefix, "conda-meta").glob("*.json")]
pip = [each for each in metadata.distributions() if (each.read_text("INSTALLER") or "").strip() == "pip"]
lines = [
    "# The versions with which the records were verified, on Linux on x86-64. `make pins` writes this file.",
    "name: argmine",
    "channels:",
    "  - conda-forge",
    "  - nodefaults",
    "dependencies:",
    *sorted(f"  - {each['name']}=={each['version']}" for each in conda),
    "  - pip:",
    *sorted(f"      - {each.name.lower()}=={each.version}" for each in pip if each.name != "argmine"),
]
print("\n".join(lines))
