"""Where the workflow's own files are: inside an installed package, or else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent
"""The folder with the Snakefile, config/, sample/ and examples/."""
SNAKEFILE = str(PROJECT / "Snakefile")
"""For `module` or `include` in a user's own Snakefile."""
IS_SLIM = not (_PACKAGE / "experiments" / "__init__.py").exists()
"""Whether this is the package that slim/ builds, for parsing alone."""
SHIPPED_MODELS = _PACKAGE / "models"
