"""The modules of the features: each makes a vector for every word."""
