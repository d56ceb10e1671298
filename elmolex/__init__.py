"""ELMoLex: from Universal Dependencies treebanks to trained parsers and official scores.

The names below are the package's public interface. Its modules are internal.
"""

from elmolex.errors import ElmolexError
from elmolex.inference.model import Model, load
from elmolex.inference.parsed_document import Document
from elmolex.locations import SNAKEFILE

__all__ = ["SNAKEFILE", "Document", "ElmolexError", "Model", "load"]
