"""Starting a run of the workflow, and watching it."""
