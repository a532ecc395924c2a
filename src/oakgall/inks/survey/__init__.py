"""Group the writing of whole pages by ink, unprompted.

`survey` reads the captures. For each, `leaf` finds the writing, and `grouping` clusters it and keeps what
the spectrum method tells apart. `manuscript` joins the groups of all the leaves into a `result`.
"""
