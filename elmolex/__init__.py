"""ELMoLex: from Universal Dependencies treebanks to trained parsers and official scores."""
