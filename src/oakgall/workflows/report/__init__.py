"""Write a collection's findings as HTML."""
