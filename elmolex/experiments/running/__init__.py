"""Which jobs are up to date, and showing the others' progress."""
