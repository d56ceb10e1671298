"""Text into sentences, tokens and words: by the learned segmenter, or by UDPipe."""
