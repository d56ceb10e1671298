"""From text to annotated sentences, step by step."""
