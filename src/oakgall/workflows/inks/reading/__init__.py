"""From what the user named to stacks of bands."""
