"""Records to figures, HTML and tables."""
