"""Share a stock: books as their catalogue data, ornaments and decisions, with no scans.

`file` is the format, `write` fills it from a collection, and `enter` takes it into another.
"""
