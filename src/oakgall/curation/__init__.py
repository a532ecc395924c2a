"""What is done to a whole collection: add, list, decide, check, export and report."""
