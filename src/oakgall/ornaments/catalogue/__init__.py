"""The catalogue of a printer's stock of blocks.

`stock` gathers the editions and blocks, `plates` pictures each state, and `document` lays them out.
"""
