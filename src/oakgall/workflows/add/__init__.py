"""Add books to a collection: take in their files, enter their pages, analyse them, and match the finds."""
