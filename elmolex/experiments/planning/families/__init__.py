"""A function for each family of systems, which plans the jobs that train its parts."""
