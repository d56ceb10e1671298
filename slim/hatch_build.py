"""Takes the package's files from the folder above, where hatchling's patterns do not reach."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ParsingPart(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        # A source distribution has its own copy.
        source = here if (here / "PKG-INFO").exists() else here.parent
        for path in (source / "elmolex").iterdir():
            if path.name not in (*self.config["left-out"], "__pycache__"):
                build_data["force_include"][str(path)] = f"elmolex/{path.name}"
        if source != here:
            build_data["force_include"][str(source / "LICENSE")] = "elmolex/LICENSE"
