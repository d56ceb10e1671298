"""Model folders and streaming annotation."""
