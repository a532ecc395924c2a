"""Find the marks of damage on a block: places that print in some of its impressions and not in others.

`stack` lays the impressions on one grid, `network` reads them together, `places` picks out what it
suspects, and `marks` describes those.
"""
