"""Treebanks, text, lexicons and vectors. Imports no torch."""
