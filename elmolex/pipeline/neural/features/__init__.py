"""Features: each turns a batch of words into arrays."""
