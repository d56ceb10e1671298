"""The one network behind every neural system. Reads no files."""
