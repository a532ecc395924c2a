"""Ink similarity by texture: Licata, Psarrou and Kokla (ICDAR 2009).

`samples` of writing give windows of `features`, which a Gaussian `mixture` clusters.
`compare` runs the steps.
"""
