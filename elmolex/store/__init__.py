"""Model folders, the hub, and every older format."""
