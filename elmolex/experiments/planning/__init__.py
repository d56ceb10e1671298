"""From a config to jobs and their costs."""
