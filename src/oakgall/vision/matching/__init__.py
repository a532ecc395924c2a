"""From a picture to a verdict.

A `picture` has `descriptors`, whose binary codes are looked up in an `inverted_file` to give a `shortlist`.
Each pair on it goes through `registration` and `measures` to a `verdict`. `verify` takes pairs and whole
shortlists through those steps, and `overlay` shows what it saw.
"""
