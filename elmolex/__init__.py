"""ELMoLex: from Universal Dependencies treebanks to trained parsers and official scores.

The names below are the package's public interface. Its modules are internal.
"""

from elmolex.errors import ElmolexError
from elmolex.locations import SNAKEFILE
from elmolex.pipeline.model import Model, load
from elmolex.pipeline.parsed_document import Document

__all__ = ["SNAKEFILE", "Document", "ElmolexError", "Model", "load"]
