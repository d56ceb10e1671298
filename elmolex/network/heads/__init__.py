"""What a network predicts from its encoder's states, `[sentences, longest, size]`."""
