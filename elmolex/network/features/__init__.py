"""Input features: each turns a batch into one vector per word."""
