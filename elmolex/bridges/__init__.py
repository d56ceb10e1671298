"""The Python API, and its documents in the terms of conllu, pandas and spaCy."""
