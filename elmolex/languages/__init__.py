"""Languages' names, and the treebanks of each UD release."""
