"""What becomes of a result: figures, files, and a place in the collection."""
