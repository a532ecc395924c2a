"""Ink similarity by texture: Licata, Psarrou and Kokla (ICDAR 2009).

The steps are band, windows, features, mixture and voting; `compare` runs them in that order.
"""
