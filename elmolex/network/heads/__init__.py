"""What a network predicts from its encoder's states, `[words, size]`."""
