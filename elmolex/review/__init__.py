"""Finding the annotations that are likeliest wrong, and taking corrections back."""
