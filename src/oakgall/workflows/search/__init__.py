"""Find the impressions that are most like a picture, and keep up the indexes that find them."""
