"""All that comes before and after a network: words to arrays, and scores to annotation."""
