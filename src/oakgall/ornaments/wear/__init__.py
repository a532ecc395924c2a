"""Order a block's impressions by its damage.

The impressions are laid on one another (`stack`). Places where one departs from the rest (`suspects`) are
read in all (`reading`), which gives `marks`. A `study` keeps those with independent `witnesses` that are not
`repairs`. With the `agreement` of other blocks they give an `order`, and a book's orders give its `bounds`.
"""
