"""Thin commands over the rest of the package."""
