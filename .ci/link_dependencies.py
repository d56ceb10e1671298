"""Links a wheel's dependencies, and theirs, from this environment into a new one.

Installing and compiling torch again would take longer than all that the wheel is then asked to do.
"""

import sys
import sysconfig
import zipfile
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

from packaging.requirements import Requirement


def needed_by(wheel):
    (metadata,) = (one for one in zipfile.Path(wheel).iterdir() if one.name.endswith(".dist-info"))
    pending, seen = [(PathDistribution(metadata), "")], set()
    for package, extra in pending:
        for needed in map(Requirement, package.requires or []):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                found = distribution(needed.name)
                new = {(found.name, one) for one in ("", *needed.extras)} - seen
                pending += [(found, one) for _, one in new]
                seen |= new
    return {name for name, _ in seen}


def link(name, environment):
    package = distribution(name)
    site = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
        if not (site / top).exists():
            (site / top).symlink_to(package.locate_file(top))
    for entry in package.entry_points.select(group="console_scripts"):
        (script := environment / "bin" / entry.name).write_text(
            f"#!{environment}/bin/python\nimport sys, {entry.module}\n"
            f"sys.exit({entry.module}.{entry.attr}())\n"
        )
        script.chmod(0o755)


if __name__ == "__main__":
    for name in needed_by(sys.argv[1]):
        link(name, Path(sys.argv[2]).absolute())
