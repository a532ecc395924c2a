"""Find the ornaments on a page: a network marks them, and the ink settles where each one ends."""
