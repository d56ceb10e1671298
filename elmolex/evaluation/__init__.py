"""Official scores, score files and significance tests."""
