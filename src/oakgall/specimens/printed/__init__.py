"""Synthetic printed books with known answers.

A design is drawn (`designs`), cut in wood and damaged over the years (`cutting`), set among type
(`typesetting`, `forme`) and printed (`press`). `library` does all that for several shops. `trade` prints
crops instead, from shops that lend, copy and inherit blocks. One `rng` state gives one result.
"""
