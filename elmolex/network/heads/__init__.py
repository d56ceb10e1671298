"""The modules of the heads: each scores the encoder's states, and has a loss."""
