"""Group the writing of whole pages by ink, unprompted.

`reduction` brings a capture to a working size, `sifting` sets lines and drawings aside, `field` places each
tile among its neighbours, `candidates` proposes clusters of tiles, `grouping` keeps those that the spectrum
method tells apart, `assignment` hands out the tiles, `leaf` runs these steps and paints the strokes,
`linking` joins the groups of many leaves, and `manuscript` numbers them.
"""
