"""Name a book's printer from the blocks that it shares with other editions.

`shops` gathers who used what and when, and `holdings` is all that is asked of the collection. `sifting` sets
aside what counts for nothing, with the help of `bookplates` and `partners`.
`weighing` gives each remaining block its worth, `stretches` follows the blocks along the pages, `doubts`
holds a shop back from `likely`, and `findings` ranks the printers. Nothing is stored, so no finding can
become evidence for another.
"""
