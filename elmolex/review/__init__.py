"""Finding the annotations that are likeliest wrong, and the sentences most worth doing next."""
