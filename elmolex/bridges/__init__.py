"""A document in other libraries' terms."""
