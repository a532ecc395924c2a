"""Group the writing of whole pages by ink, unprompted.

For one capture, `leaf` runs these steps:

    reduction   bring it to the size that its strokes need
    sifting     set lines and drawings aside
    field       place each tile of writing among its neighbours
    candidates  propose clusters of tiles
    impostors   recognise those that are no ink of their own
    grouping    keep those that the spectrum method tells apart
    assignment  give each tile to a group, or to none
    painting    carry that over to the strokes

Then `linking` joins the groups of all the leaves, and `manuscript` numbers them.
"""
