"""Catalogues, releases, routes and downloads."""
