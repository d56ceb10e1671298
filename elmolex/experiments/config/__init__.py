"""An experiment's keys, and the systems' presets."""
