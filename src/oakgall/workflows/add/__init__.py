"""Add books to a collection: enter their pages, analyse them, and match what is found."""
