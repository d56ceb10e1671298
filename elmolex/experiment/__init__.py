"""What the workflow runs: configuration, routes, stages and scores."""
