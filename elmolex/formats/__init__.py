"""From bytes to sentences, and back."""
