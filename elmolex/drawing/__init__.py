"""Dependency trees, drawn for a terminal or a browser."""
