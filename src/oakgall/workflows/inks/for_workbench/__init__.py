"""What only the workbench asks: keep captures, draw regions on them, and look at the answers."""
