"""Name a book's printer from the blocks that it shares with other editions.

`attribute` asks the collection, and `evidence` gathers who used what and when, and sets aside what counts
for nothing. `findings` weighs the rest and ranks the printers. The `result` is pictured in a `dossier`.
Nothing is stored, so no finding can become evidence for another.
"""
