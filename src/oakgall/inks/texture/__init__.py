"""Ink similarity by texture: Licata, Psarrou and Kokla (ICDAR 2009).

The steps are segments, samples, band, windows, measure (features and colour), mixture and voting.
`compare` runs those from band on.
"""
